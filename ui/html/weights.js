// The cost of every node, for one choice of event, threads and time.

/**
 * @typedef {{first: number, end: number}} Span of slices
 * @typedef {object} Filter
 * @property {number} event
 * @property {Uint8Array | null} strands 1 for each that is chosen; null for all
 * @property {Span | null} span
 * @property {boolean} isRelative whether shares are of the samples that are shown
 */

/**
 * Running sums in the order of nodes. A subtree is a run of nodes, so its cost is a difference of
 * two sums, and nothing has to be added up the tree.
 */
class Weights {
  /**
   * @param {Profile} profile
   * @param {Weights | null} base those of the baseline
   */
  constructor(profile, base = null) {
    this.profile = profile;
    this.base = base;
    this.periodBefore = new Float64Array(profile.nodeCount + 1);
    this.samplesBefore = new Float64Array(profile.nodeCount + 1);
    /** The period that is 100%. */
    this.whole = 0;
  }

  /** @param {Filter} filter */
  apply({ event, strands, span, isRelative }) {
    const { postings, postingCount, nodes: { heir }, events } = this.profile;
    const [periodBefore, samplesBefore] = [this.periodBefore.fill(0), this.samplesBefore.fill(0)];
    const first = span ? span.first : 0;
    const end = span ? span.end : 0xffff;
    let inSpan = 0;
    for (let i = 0; i < postingCount; i++) {
      const slice = postings.slice[i];
      if (postings.event[i] !== event || slice < first || slice >= end) continue;
      inSpan += postings.period[i];
      const node = heir[postings.node[i]];
      if (node < 0 || (strands && !strands[postings.strand[i]])) continue;
      periodBefore[node + 1] += postings.period[i];
      samplesBefore[node + 1] += postings.samples[i];
    }
    for (let node = 1; node < periodBefore.length; node++) {
      periodBefore[node] += periodBefore[node - 1];
      samplesBefore[node] += samplesBefore[node - 1];
    }
    const shown = this.period(0, this.profile.nodeCount);
    this.whole = isRelative ? shown : span ? inSpan : events[event].allPeriod;
  }

  /**
   * A sample may have no period, and the start of a stretch of wall time is no sample.
   * @param {number} first
   * @param {number} end
   */
  has(first, end) {
    return this.period(first, end) > 0 || this.samples(first, end) > 0;
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  period(first, end) {
    return this.periodBefore[end] - this.periodBefore[first];
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  samples(first, end) {
    return this.samplesBefore[end] - this.samplesBefore[first];
  }

  /** @param {number} period */
  share(period) {
    return this.whole ? period / this.whole : 0;
  }

  /** @param {number} basePeriod */
  baseShare(basePeriod) {
    return this.base?.share(basePeriod) ?? 0;
  }

  /**
   * How much a share grew since the baseline.
   * @param {number} period
   * @param {number} basePeriod
   */
  change(period, basePeriod) {
    return this.share(period) - this.baseShare(basePeriod);
  }
}
