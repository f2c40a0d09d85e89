// The threads of an event, and the commands, which can be chosen.

/**
 * @typedef {object} ThreadChoice
 * @property {string} label
 * @property {string} thread a tid, or empty for a command
 * @property {string} comm or empty for a thread
 * @property {number[]} strands
 * @property {number} period
 * @property {number} busy the part of that which was not asleep
 */

/**
 * Each thread that has samples, under the last name that it had, and each command that is not just
 * one of those; the heaviest first.
 * @param {Profile} profile
 * @param {number} event
 */
function threadChoices({ postings, postingCount, strands }, event) {
  const periods = new Float64Array(strands.length);
  const isSampled = new Uint8Array(strands.length);
  for (let i = 0; i < postingCount; i++) {
    if (postings.event[i] !== event) continue;
    periods[postings.strand[i]] += postings.period[i];
    isSampled[postings.strand[i]] = 1;
  }
  /** @type {Map<string, ThreadChoice>[]} */
  const [byThread, byCommand] = [new Map(), new Map()];
  /** @type {(all: Map<string, ThreadChoice>, thread: string, comm: string, i: number) => void} */
  const join = (all, thread, comm, i) => {
    const key = `${thread} ${comm}`;
    const choice = all.get(key) ?? { label: "", thread, comm, strands: [], period: 0, busy: 0 };
    choice.strands.push(i);
    choice.period += periods[i];
    if (isAwake(strands[i])) choice.busy += periods[i];
    all.set(key, choice);
  };
  strands.forEach(({ comm, tid }, i) => {
    if (!isSampled[i]) return;
    join(byThread, tid < 0 ? "" : String(tid), tid < 0 ? comm : "", i);
    if (tid >= 0) join(byCommand, "", comm, i);
  });
  for (const choice of byThread.values()) {
    const last = choice.strands.reduce((a, b) => strands[b].latest >= strands[a].latest ? b : a);
    choice.label = choice.comm || `${strands[last].comm} ${choice.thread}`;
  }
  const commands = [...byCommand.values()].filter((choice) => {
    const tids = new Set(choice.strands.map((i) => strands[i].tid));
    choice.label = `${choice.comm} ×${tids.size}`;
    return tids.size > 1
      || byThread.get(`${[...tids][0]} `)?.strands.length !== choice.strands.length;
  });
  /** @type {(a: ThreadChoice, b: ThreadChoice) => number} */
  const heavier = (a, b) => b.period - a.period;
  return { single: [...byThread.values()].sort(heavier), commands: commands.sort(heavier) };
}

/**
 * @param {Profile} profile
 * @param {Pick<State, "thread" | "comm">} state
 * @returns {Uint8Array | null} 1 for each strand that is chosen; null for all
 */
function strandMask({ strands }, { thread, comm }) {
  if (!thread && !comm) return null;
  return Uint8Array.from(strands, (strand) =>
    Number(thread ? String(strand.tid) === thread : strand.comm === comm));
}

// Browsers lay out every option of a menu, which for a build's many processes takes seconds.
const MOST_CHOICES = 300;

class ThreadMenu {
  /** @param {App} app */
  constructor(app) {
    this.profile = app.profile;
    this.select = /** @type {HTMLSelectElement} */ (byId("thread"));
    /** @type {ThreadChoice[]} */
    this.single = [];
    /** @type {Pick<State, "thread" | "comm">[]} as in the menu */
    this.offered = [];
    this.select.addEventListener("change", () => {
      const { thread, comm } = this.offered[this.select.selectedIndex];
      app.change({ thread, comm });
    });
  }

  /** @param {number} event */
  fill(event) {
    const { single, commands } = threadChoices(this.profile, event);
    const whole = this.profile.events[event].allPeriod || 1;
    this.single = single;
    this.offered = [{ thread: "", comm: "" }];
    this.select.replaceChildren(new Option("All threads"));
    for (const [title, choices] of Object.entries({ Commands: commands, Threads: single })) {
      const group = element("optgroup", "");
      const isCut = choices.length > MOST_CHOICES;
      group.label = isCut ? `${title}: the busiest ${MOST_CHOICES} of ${choices.length}` : title;
      for (const choice of choices.slice(0, MOST_CHOICES)) {
        group.append(new Option(`${choice.label} (${percentText(choice.period / whole)})`));
        this.offered.push(choice);
      }
      if (choices.length) this.select.append(group);
    }
  }

  /** An address may name one that the menu lacks. @param {State} state */
  show({ thread, comm }) {
    let position = this.offered.findIndex((own) => own.thread === thread && own.comm === comm);
    if (position < 0) {
      position = this.offered.push({ thread, comm }) - 1;
      this.select.append(new Option(thread ? `thread ${thread}` : comm));
    }
    this.select.selectedIndex = position;
    this.select.disabled = this.offered.length < 3;
  }
}
