// Cost over time, with a lane for each of the busiest threads. Dragging chooses a span.

/** @typedef {{label: string, period: Float64Array, samples: Float64Array}} Lane by slice */

const LANE_HEIGHT = 16; // as in page.css
const AXIS_HEIGHT = 18;
const MOST_LANES = 6;
const LEAST_CELL_WIDTH = 6;
const LEAST_TICK_GAP = 70;

/**
 * @param {Float64Array} values
 * @param {Span} span
 */
function sumOver(values, { first, end }) {
  return values.subarray(first, end).reduce((sum, value) => sum + value, 0);
}

class HeatMap {
  /**
   * @param {Profile} profile
   * @param {(span: Span | null) => void} choose
   */
  constructor(profile, choose) {
    this.profile = profile;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("heat"));
    /** @type {Lane[]} */
    this.lanes = [];
    this.hasOthers = false;
    /** @type {Span | null} */
    this.span = null;
    /** @type {number | null} where the drag began */
    this.anchorX = null;

    this.canvas.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      this.anchorX = event.offsetX;
      this.canvas.setPointerCapture(event.pointerId);
    });
    this.canvas.addEventListener("pointermove", (event) => {
      if (this.anchorX !== null) this.dragTo(event.offsetX);
      this.describe(event);
    });
    this.canvas.addEventListener("lostpointercapture", () => { this.anchorX = null; });
    this.canvas.addEventListener("pointerup", (event) => {
      if (this.anchorX === null) return;
      this.dragTo(event.offsetX);
      choose(this.span);
    });
    this.canvas.addEventListener("pointerleave", hideTooltip);
  }

  /**
   * @param {number} event
   * @param {ThreadChoice[]} threads the heaviest first; those without room share the last lane
   */
  setThreads(event, threads) {
    const { postings, postingCount, sliceCount } = this.profile;
    const labels = threads.slice(0, MOST_LANES).map(({ label }) => label);
    this.hasOthers = threads.length > MOST_LANES;
    if (this.hasOthers) labels[MOST_LANES - 1] = `${threads.length - MOST_LANES + 1} others`;
    this.lanes = labels.map((label) =>
      ({ label, period: new Float64Array(sliceCount), samples: new Float64Array(sliceCount) }));
    /** @type {(Lane | null)[]} */
    const laneOf = this.profile.threads.map(() => null);
    threads.forEach((choice, i) => {
      laneOf[choice.threads[0]] = this.lanes[Math.min(i, MOST_LANES - 1)];
    });
    for (let i = 0; i < postingCount; i++) {
      const lane = laneOf[postings.thread[i]];
      if (!lane || postings.event[i] !== event) continue;
      lane.period[postings.slice[i]] += postings.period[i];
      lane.samples[postings.slice[i]] += postings.samples[i];
    }
    byId("lanes").replaceChildren(...labels.map((label) => element("div", "", label)));
    this.canvas.style.height = `${labels.length * LANE_HEIGHT + AXIS_HEIGHT}px`;
  }

  get sliceWidth() {
    return this.canvas.clientWidth / this.profile.sliceCount;
  }

  /** @param {number} x */
  sliceAt(x) {
    return Math.min(Math.max(Math.floor(x / this.sliceWidth), 0), this.profile.sliceCount - 1);
  }

  /** The slices that are drawn as one cell with this one. @param {number} slice */
  cellOf(slice) {
    const size = Math.ceil(LEAST_CELL_WIDTH / this.sliceWidth);
    const first = slice - slice % size;
    return { first, end: Math.min(first + size, this.profile.sliceCount) };
  }

  /** A click, which hardly moves, chooses all the time again. @param {number} x */
  dragTo(x) {
    const anchor = this.anchorX ?? x;
    this.span = Math.abs(x - anchor) < 3 ? null
      : { first: this.sliceAt(Math.min(x, anchor)), end: this.sliceAt(Math.max(x, anchor)) + 1 };
    this.draw();
  }

  /** In seconds from the start. @param {Span} span */
  spanText({ first, end }) {
    const seconds = (/** @type {number} */ slice) => slice * this.profile.sliceMs / 1000;
    return `${seconds(first)} s to ${seconds(end)} s`;
  }

  /** @param {PointerEvent} pointer */
  describe(pointer) {
    const lane = this.lanes[Math.floor(pointer.offsetY / LANE_HEIGHT)];
    const cell = this.cellOf(this.sliceAt(pointer.offsetX));
    if (this.anchorX !== null && this.span) showTooltip(pointer, this.spanText(this.span));
    else if (!lane) hideTooltip();
    else {
      showTooltip(pointer, element("b", "", lane.label),
        `${this.spanText(cell)} · ${counted(sumOver(lane.samples, cell), "sample")}`);
    }
  }

  draw() {
    if (!this.canvas.clientWidth) return;
    const context = freshContext(this.canvas);
    this.drawCells(context);
    this.drawAxis(context);
    if (!this.span) return;
    const left = Math.round(this.span.first * this.sliceWidth);
    const right = Math.round(this.span.end * this.sliceWidth);
    const height = this.lanes.length * LANE_HEIGHT;
    context.fillStyle = themeValue("veil");
    context.fillRect(0, 0, left, height);
    context.fillRect(right, 0, this.canvas.clientWidth, height);
    context.strokeStyle = themeValue("accent");
    context.lineWidth = 2;
    context.strokeRect(left + 1, 1, right - left - 2, height - 2);
  }

  /** @param {CanvasRenderingContext2D} context */
  drawCells(context) {
    const { sliceWidth } = this;
    /** @type {Span[]} */
    const cells = [];
    for (let slice = 0; slice < this.profile.sliceCount; slice = cells[cells.length - 1].end) {
      cells.push(this.cellOf(slice));
    }
    const heats = this.lanes.map((lane) =>
      cells.map((cell) => sumOver(lane.period, cell) / (cell.end - cell.first)));
    // Many threads together would make each single one look cold, so they have their own scale.
    const hottest = Math.max(...heats.slice(0, this.hasOthers ? -1 : undefined).flat());
    const [cold, hot] = ["cold", "hot"].map(themeNumbers);
    const idle = themeValue("line");
    heats.forEach((lane, row) => {
      const scale = Math.max(hottest, ...lane);
      cells.forEach(({ first, end }, i) => {
        const heat = lane[i] / scale;
        const [hue, saturation, lightness] = cold.map((from, j) => from + (hot[j] - from) * heat);
        const left = Math.round(first * sliceWidth);
        const width = Math.round(end * sliceWidth) - left;
        context.fillStyle = lane[i] ? `hsl(${hue} ${saturation}% ${lightness}%)` : idle;
        context.fillRect(left, row * LANE_HEIGHT, width - 1, LANE_HEIGHT - 1);
      });
    });
  }

  /** @param {CanvasRenderingContext2D} context */
  drawAxis(context) {
    const msWidth = this.sliceWidth / this.profile.sliceMs;
    const leastMs = Math.max(LEAST_TICK_GAP / msWidth, 1);
    const decade = 10 ** Math.floor(Math.log10(leastMs));
    const stepMs = decade * ([1, 2, 5].find((step) => step * decade >= leastMs) ?? 10);
    const top = this.lanes.length * LANE_HEIGHT;
    context.font = `11px ${themeValue("sans")}`;
    context.fillStyle = themeValue("muted");
    for (let ms = 0; ms * msWidth < this.canvas.clientWidth - LEAST_TICK_GAP / 2; ms += stepMs) {
      context.fillRect(Math.round(ms * msWidth), top + 1, 1, 5);
      context.fillText(`${ms / 1000} s`, ms * msWidth + 4, top + 10);
    }
  }
}
