// The threads of an event, and the groups of them that can be chosen.

/** @typedef {{label: string, threads: number[], period: number}} ThreadChoice */

/**
 * Each thread that has samples, and each command that has several; the heaviest first.
 * @param {Profile} profile
 * @param {number} event
 */
function threadChoices({ postings, postingCount, threads }, event) {
  const periods = new Float64Array(threads.length);
  const isSampled = new Uint8Array(threads.length);
  for (let i = 0; i < postingCount; i++) {
    if (postings.event[i] !== event) continue;
    periods[postings.thread[i]] += postings.period[i];
    isSampled[postings.thread[i]] = 1;
  }
  /** @type {ThreadChoice[]} */
  const single = [];
  /** @type {Map<string, ThreadChoice>} */
  const byCommand = new Map();
  threads.forEach(({ comm, tid }, i) => {
    if (!isSampled[i]) return;
    single.push({ label: tid < 0 ? comm : `${comm} ${tid}`, threads: [i], period: periods[i] });
    const command = byCommand.get(comm) ?? { label: "", threads: [], period: 0 };
    command.period += periods[i];
    command.label = `${comm} ×${command.threads.push(i)}`;
    byCommand.set(comm, command);
  });
  /** @type {(a: ThreadChoice, b: ThreadChoice) => number} */
  const heavier = (a, b) => b.period - a.period;
  return {
    single: single.sort(heavier),
    commands: [...byCommand.values()].filter((choice) => choice.threads.length > 1).sort(heavier),
  };
}
