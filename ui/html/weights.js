// The cost of every node, for one choice of event, threads and time.

/**
 * @typedef {{first: number, end: number}} Span of slices
 * @typedef {object} Filter
 * @property {number} event
 * @property {Uint8Array | null} threads 1 for each that is chosen; null for all
 * @property {Span | null} span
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
  apply({ event, threads, span }) {
    const { postings, postingCount, nodeCount, events } = this.profile;
    const { periodBefore, samplesBefore } = this;
    const first = span ? span.first : 0;
    const end = span ? span.end : 0xffff;
    let period = 0;
    let samples = 0;
    for (let node = 0, i = 0; node < nodeCount; node++) {
      for (; i < postingCount && postings.node[i] === node; i++) {
        const slice = postings.slice[i];
        if (postings.event[i] !== event || slice < first || slice >= end) continue;
        if (threads && !threads[postings.thread[i]]) continue;
        period += postings.period[i];
        samples += postings.samples[i];
      }
      periodBefore[node + 1] = period;
      samplesBefore[node + 1] = samples;
    }
    this.whole = threads || span ? period : events[event].allPeriod;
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
