// Wall time on the timeline: the state of each thread, and who woke it.

/** In the order in which a cell stacks them, from the bottom. */
const STATE_TITLES = {
  running: "running", waiting: "waiting for a CPU", sleeping: "sleeping", unknown: "unknown",
};
const MOST_WAKERS_TOLD = 3;

/** @param {Strand} strand */
function isAwake({ state }) {
  return state !== "sleeping" && state !== "unknown";
}

/** @param {number} ns */
function durationText(ns) {
  const [unit, name] = ns >= 1e9 ? [1e9, "s"] : ns >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  return `${Number((ns / unit).toPrecision(3))} ${name}`;
}

/**
 * How a lane spent some slices, and who woke it in them. A sleep counts as a sample where it ends.
 * @param {Profile} profile
 * @param {Lane} lane
 * @param {Span} span
 */
function waitLines({ postings, strands }, lane, { first, end }) {
  /** @type {Map<string, number>[]} */
  const [times, wakers] = [new Map(), new Map()];
  for (const i of lane.postings.slice(first, end).flat()) {
    const { state = "unknown", cause = "unknown", waker, wakerTid } = strands[postings.strand[i]];
    const why = state === "sleeping" && cause !== "unknown" ? ` (${cause})` : "";
    const title = STATE_TITLES[state] + why;
    times.set(title, (times.get(title) ?? 0) + postings.period[i]);
    if (!waker || waker === "[unknown]" || !postings.samples[i]) continue;
    const who = wakerTid === undefined ? waker : `${waker} ${wakerTid}`;
    wakers.set(who, (wakers.get(who) ?? 0) + postings.samples[i]);
  }
  const ranked = (/** @type {Map<string, number>} */ all) => [...all].sort((a, b) => b[1] - a[1]);
  const told = ranked(wakers).slice(0, MOST_WAKERS_TOLD)
    .map(([who, count]) => count > 1 ? `${who} (${count} times)` : who);
  if (wakers.size > told.length) told.push(counted(wakers.size - told.length, "other"));
  return [
    ...ranked(times).map(([title, ns]) => `${title} ${durationText(ns)}`),
    ...told.length ? [`woken by ${told.join(", ")}`] : [],
  ];
}

/**
 * Fills each cell from the bottom, as high as each state's share of its time.
 * @param {CanvasRenderingContext2D} context
 * @param {HeatMap} map
 */
function drawStates(context, map) {
  const { profile: { postings, strands, sliceMs }, sliceWidth } = map;
  const states = Object.keys(STATE_TITLES);
  const colours = states.map(themeValue);
  const cells = map.cells();
  map.lanes.forEach((lane, row) => {
    const most = Math.max(...cells.map((cell) =>
      sumOver(lane.period, cell) / (cell.end - cell.first)), sliceMs * 1e6);
    for (const { first, end } of cells) {
      const times = states.map(() => 0);
      for (const i of lane.postings.slice(first, end).flat()) {
        times[states.indexOf(strands[postings.strand[i]].state ?? "unknown")] += postings.period[i];
      }
      const left = Math.round(first * sliceWidth);
      let bottom = (row + 1) * LANE_HEIGHT - 2;
      times.forEach((ns, i) => {
        const height = ns / (end - first) / most * (LANE_HEIGHT - 2);
        context.fillStyle = colours[i];
        context.fillRect(left, bottom -= height, Math.round(end * sliceWidth) - left, height);
      });
    }
  });
}

/**
 * A line from a waker's lane to a dot on the thread that it woke. Of those that would crowd each
 * other, the first is drawn.
 * @param {CanvasRenderingContext2D} context
 * @param {HeatMap} map
 */
function drawWakers(context, { profile: { postings, strands }, lanes, rowOfTid, sliceWidth }) {
  const leastGap = 24;
  context.fillStyle = themeValue("ink");
  lanes.forEach((lane, row) => {
    let free = 0;
    lane.postings.forEach((all, slice) => {
      const x = Math.round((slice + 0.5) * sliceWidth);
      const wake = all.find((i) => postings.samples[i] && strands[postings.strand[i]].wakerTid);
      if (wake === undefined || x < free) return;
      const from = rowOfTid.get(strands[postings.strand[wake]].wakerTid ?? -1) ?? row;
      const y = (row + 0.5) * LANE_HEIGHT - 1;
      context.fillRect(x, y, 1, (from - row) * LANE_HEIGHT);
      context.beginPath();
      context.arc(x + 0.5, y, 2.5, 0, 2 * Math.PI);
      context.fill();
      free = x + leastGap;
    });
  });
}

function waitLegend() {
  return Object.entries({ ...STATE_TITLES, woken: "woken, from the waker's lane" })
    .map(([state, title]) => element("span", `legend ${state}`, title));
}
