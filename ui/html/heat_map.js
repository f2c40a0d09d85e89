// Cost over time, with a lane for each of the busiest threads. Dragging chooses a span.

/**
 * @typedef {object} Lane by slice
 * @property {string} label
 * @property {Float64Array} period
 * @property {Float64Array} samples
 * @property {number[][]} postings only of wall time
 */

const LANE_HEIGHT = 16; // as in page.css
const AXIS_HEIGHT = 18;
const MOST_LANES = 6;
const MOST_WALL_LANES = 10;
const LEAST_CELL_WIDTH = 6;
const LEAST_TICK_GAP = 100;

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
   * @param {(span: Span | null, isStep: boolean) => void} choose
   */
  constructor(profile, choose) {
    this.profile = profile;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("heat"));
    /** @type {Lane[]} */
    this.lanes = [];
    this.hasOthers = this.isWallTime = false;
    /** @type {Map<number, number>} */
    this.rowOfTid = new Map();
    this.choose = choose;
    /** Where the keys are. */
    this.cursor = { slice: 0, row: 0 };
    /** @type {number | null} the slice at which Shift began a range */
    this.anchor = null;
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
      choose(this.span, true);
    });
    this.canvas.addEventListener("pointerleave", hideTooltip);
    this.canvas.addEventListener("keydown", (event) => this.onKey(event));
    for (const type of ["focus", "blur"]) this.canvas.addEventListener(type, () => this.draw());
  }

  /**
   * @param {Filter} filter
   * @param {ThreadChoice[]} all the threads; those without room share the last lane
   */
  fill({ event, strands: mask }, all) {
    const { postings, postingCount, sliceCount, strands } = this.profile;
    if (!sliceCount) return;
    const threads = all.filter((choice) => !mask || choice.strands.some((i) => mask[i]))
      .sort((a, b) => b.busy - a.busy);
    this.isWallTime = threads.some((choice) => strands[choice.strands[0]].state);
    const most = this.isWallTime ? MOST_WALL_LANES : MOST_LANES;
    const labels = threads.slice(0, most).map(({ label }) => label);
    this.hasOthers = threads.length > most;
    if (this.hasOthers) labels[most - 1] = `${threads.length - most + 1} others`;
    this.lanes = labels.map((label) => ({
      label, period: new Float64Array(sliceCount), samples: new Float64Array(sliceCount),
      postings: Array.from({ length: sliceCount }, () => []),
    }));
    this.rowOfTid.clear();
    /** @type {(Lane | null)[]} */
    const laneOf = strands.map(() => null);
    threads.forEach((choice, position) => {
      const row = Math.min(position, most - 1);
      this.rowOfTid.set(Number(choice.thread), row);
      for (const i of choice.strands) laneOf[i] = !mask || mask[i] ? this.lanes[row] : null;
    });
    for (let i = 0; i < postingCount; i++) {
      const lane = laneOf[postings.strand[i]];
      if (!lane || postings.event[i] !== event) continue;
      lane.period[postings.slice[i]] += postings.period[i];
      lane.samples[postings.slice[i]] += postings.samples[i];
      if (this.isWallTime) lane.postings[postings.slice[i]].push(i);
    }
    this.cursor.row = 0;
    byId("lanes").replaceChildren(...labels.map((label) => element("div", "", label)));
    byId("states").replaceChildren(...this.isWallTime ? waitLegend() : []);
    this.canvas.style.height = `${labels.length * LANE_HEIGHT + AXIS_HEIGHT}px`;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { cursor, profile: { sliceCount } } = this;
    const { first, end } = this.cellOf(cursor.slice);
    const page = Math.max(Math.round(sliceCount / 10), end - first);
    const rise = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const next = {
      ArrowLeft: first - 1, ArrowRight: end, PageUp: first - page, PageDown: first + page,
      Home: 0, End: sliceCount,
    }[event.key];
    if (rise) cursor.row = Math.max(Math.min(cursor.row + rise, this.lanes.length - 1), 0);
    else if (next !== undefined) this.moveTo(next, event.shiftKey);
    else if (event.key === "Enter" || event.key === " ") this.choose({ first, end }, true);
    else if (event.key === "Escape" && this.span) this.choose(null, true);
    else return;
    if (next === undefined) this.anchor = null;
    event.preventDefault();
    tell(...this.linesOf(cursor.row, cursor.slice));
    this.draw();
  }

  /**
   * @param {number} slice
   * @param {boolean} extendsRange
   */
  moveTo(slice, extendsRange) {
    const isStep = this.anchor === null;
    this.anchor = extendsRange ? this.anchor ?? this.cursor.slice : null;
    this.cursor.slice = Math.min(Math.max(slice, 0), this.profile.sliceCount - 1);
    if (this.anchor === null) return;
    const [low, high] = [this.anchor, this.cursor.slice].sort((a, b) => a - b);
    this.choose({ first: this.cellOf(low).first, end: this.cellOf(high).end }, isStep);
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

  cells() {
    /** @type {Span[]} */
    const cells = [];
    for (let slice = 0; slice < this.profile.sliceCount; slice = cells[cells.length - 1].end) {
      cells.push(this.cellOf(slice));
    }
    return cells;
  }

  /**
   * @param {number} row
   * @param {number} slice
   */
  linesOf(row, slice) {
    const [lane, cell] = [this.lanes[row], this.cellOf(slice)];
    return !lane ? [] : [
      element("b", "", lane.label), spanText(this.profile, cell),
      ...this.isWallTime ? waitLines(this.profile, lane, cell)
        : [counted(sumOver(lane.samples, cell), "sample")],
    ];
  }

  /** @param {PointerEvent} pointer */
  describe(pointer) {
    const lines = this.anchorX !== null && this.span ? [spanText(this.profile, this.span)]
      : this.linesOf(Math.floor(pointer.offsetY / LANE_HEIGHT), this.sliceAt(pointer.offsetX));
    if (lines.length) showTooltip(pointer, ...lines);
    else hideTooltip();
  }

  draw() {
    if (!this.canvas.clientWidth) return;
    const context = freshContext(this.canvas);
    if (this.isWallTime) {
      drawStates(context, this);
      drawWakers(context, this);
    } else {
      this.drawCells(context);
    }
    this.drawAxis(context);
    if (this.span) this.drawSpan(context, this.span);
    if (!this.canvas.matches(":focus-visible")) return;
    const { first, end } = this.cellOf(this.cursor.slice);
    drawCursor(context, first * this.sliceWidth, this.cursor.row * LANE_HEIGHT,
      (end - first) * this.sliceWidth, LANE_HEIGHT);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Span} span
   */
  drawSpan(context, { first, end }) {
    const left = Math.round(first * this.sliceWidth);
    const right = Math.round(end * this.sliceWidth);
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
    const cells = this.cells();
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
    const { startMs } = this.profile;
    const endMs = (this.canvas.clientWidth - LEAST_TICK_GAP * 0.7) / msWidth;
    for (let ms = (stepMs - startMs % stepMs) % stepMs; ms < endMs; ms += stepMs) {
      context.fillRect(Math.round(ms * msWidth), top + 1, 1, 5);
      context.fillText(`${(startMs + ms) / 1000} s`, ms * msWidth + 4, top + 10);
    }
  }
}
