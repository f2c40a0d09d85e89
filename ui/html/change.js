// Showing what changed since the baseline. A change is a difference of two shares.

const CHANGE_SCALES = [0.05, 0.1, 0.2, 0.5, 1];
const LEAST_CHANGE = 0.00005; // less is printed as 0

/** In percentage points. @param {number} change */
function changeText(change) {
  if (Math.abs(change) < LEAST_CHANGE) return "0.00";
  return `${change > 0 ? "+" : "-"}${percentText(Math.abs(change)).slice(0, -1)}`;
}

/** @param {number} change */
function changeLabel(change) {
  const style = Math.abs(change) < LEAST_CHANGE ? "zero" : change > 0 ? "grew" : "shrank";
  return element("span", style, changeText(change));
}

/**
 * Marks what only one side has.
 * @param {Weights} weights
 * @param {number} period
 * @param {number} basePeriod
 */
function presenceBadge(weights, period, basePeriod) {
  if (!weights.base || Boolean(period) === Boolean(basePeriod)) return [];
  return [element("span", `presence ${period ? "grew" : "shrank"}`, period ? "new" : "gone")];
}

/**
 * A column of shares, followed by the baseline's and the change if there is a baseline.
 * @template Row
 * @param {Weights} weights
 * @param {{title: string, help: string, spare?: number}} heading
 * @param {(row: Row) => number} period
 * @param {(row: Row) => number} basePeriod
 * @returns {Column<Row>[]}
 */
function shareColumns(weights, { title, help, spare = 0 }, period, basePeriod) {
  /** @type {Column<Row>} */
  const now = {
    title, help, spare, style: "share", value: period,
    cell: (row) => shareCell(weights.share(period(row))),
  };
  if (!weights.base) return [now];
  const change = (/** @type {Row} */ row) => weights.change(period(row), basePeriod(row));
  return [now, {
    title: "Before", help: `${title} in the baseline`, style: "compared", value: basePeriod,
    spare: Math.max(spare, 4),
    cell: (row) => [percentText(weights.baseShare(basePeriod(row)))],
  }, {
    title: "Change", help: `${title} less Before, in percentage points`, style: "compared",
    spare, value: change, cell: (row) => [changeLabel(change(row))],
  }];
}

/** The colours of changes. The scale is never so fine that sampling noise looks alarming. */
class ChangeScale {
  /** @param {number} greatest the size of a change that it must cover */
  constructor(greatest) {
    this.full = CHANGE_SCALES.find((scale) => scale > greatest - LEAST_CHANGE) ?? 1;
    this.colours = ["same", "grown", "shrunk"].map(themeValue);
  }

  /** @param {number} change */
  colour(change) {
    const [same, grown, shrunk] = this.colours;
    // The root keeps small changes in sight beside a large one.
    const depth = Math.round(100 * Math.sqrt(Math.min(Math.abs(change) / this.full, 1)));
    return `color-mix(in srgb, ${change > 0 ? grown : shrunk} ${depth}%, ${same})`;
  }

  legend() {
    const [full, part] = [1, 0.25].map((fraction) => Math.round(this.full * 100) * fraction);
    const marks = [
      `shrank: -${full}`, `-${part}`, "0", `+${part}`, `grew: +${full} percentage points`,
    ];
    return [-1, -0.25, 0, 0.25, 1].map((fraction, i) => {
      const mark = element("span", "legend", marks[i]);
      mark.style.setProperty("--kind", this.colour(fraction * this.full));
      return mark;
    });
  }
}

/**
 * The lines of a tooltip.
 * @param {Branch} branch
 */
function comparisonLines({ weights, period, samples, self, base }) {
  /** @type {(title: string, share: number, ownShare: number, count: number) => string} */
  const side = (title, share, ownShare, count) => [
    `${title} ${percentText(share)}`,
    counted(count, "sample"),
    ...ownShare ? [`self ${percentText(ownShare)}`] : [],
  ].join(" · ");
  const own = self || base.self ? [" · self ", changeLabel(weights.change(self, base.self))] : [];
  return [
    side("Before", weights.baseShare(base.period), weights.baseShare(base.self), base.samples),
    side("After", weights.share(period), weights.share(self), samples),
    element("span", "", "Change ", changeLabel(weights.change(period, base.period)), " points",
      ...own, ...presenceBadge(weights, period, base.period)),
  ];
}

/**
 * The baseline has other threads and other times. Threads of the same name stand in for those that
 * are chosen, and the caveats say what is compared with what.
 * @param {Profile} profile
 * @param {Filter} filter of the new profile
 * @returns {{filter: Filter, caveats: string[]}}
 */
function baseFilter(profile, { event, strands, span, isRelative }) {
  /** @type {Filter} */
  const filter = { event: event - 1, strands: null, span: null, isRelative };
  const caveats = span ? ["the time range does not apply to the baseline"] : [];
  if (!strands?.includes(1)) return { filter, caveats };
  const comms = new Set(profile.strands.filter((_, i) => strands[i]).map(({ comm }) => comm));
  const called = [...comms].join(" or ");
  const namesakes = threadChoices(profile, filter.event).single
    .filter(({ comm }) => comms.has(comm)).flatMap((choice) => choice.strands);
  if (namesakes.length) filter.strands = strands.map((_, i) => Number(namesakes.includes(i)));
  caveats.push(namesakes.length ? `compared with all the baseline's threads called ${called}`
    : `the baseline has no thread called ${called}: compared with all of it`);
  return { filter, caveats };
}
