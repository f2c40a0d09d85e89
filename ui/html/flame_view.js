// The flame graph, drawn on a canvas that stays put while its rows scroll.

/**
 * @typedef {object} Box
 * @property {Branch} branch
 * @property {number} x
 * @property {number} width
 * @property {{x: number, width: number}} [crumbs] its children that are too narrow to draw apart
 */

const FLAME_ROW_HEIGHT = 20;
const LEAST_BOX_WIDTH = 1.5;
const LEAST_LABEL_WIDTH = 28;
const KIND_TITLES = { user: "User", inlined: "Inlined", kernel: "Kernel", jit: "JIT" };

function flamePalette() {
  const bases = new Map(Object.keys(KIND_TITLES).map((kind) => [kind, themeNumbers(kind)]));
  return {
    ink: themeValue("flame-ink"),
    plain: themeValue("flame-plain"),
    match: themeValue("match"),
    /** Its kind's colour, varied a little by its name. @param {Routine} routine */
    of({ name, kind }) {
      const [hue, saturation, lightness] = bases.get(kind) ?? [];
      let hash = 0;
      for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x9e3779b1);
      const turn = (hash >>> 24) / 255 - 0.5;
      return `hsl(${hue + turn * 18} ${saturation}% ${lightness + turn * 5}%)`;
    },
  };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {number} width
 */
function fillFlame(context, x, y, width) {
  const left = Math.round(x);
  context.fillRect(left, y, Math.max(Math.round(x + width) - left - 1, 1), FLAME_ROW_HEIGHT - 1);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} room
 */
function fitText(context, text, room) {
  let fitted = text;
  for (let length = text.length; length;) {
    const { width } = context.measureText(fitted);
    if (width <= room) break;
    length = Math.floor(length * room / width);
    fitted = `${text.slice(0, length)}…`;
  }
  return fitted;
}

/**
 * Adds the children of `box` to `level`.
 * @param {Box} box
 * @param {(branch: Branch) => number} widthOf
 * @param {Box[]} level
 */
function placeChildren(box, widthOf, level) {
  let x = box.x;
  let rest = 0;
  for (const branch of box.branch.children) {
    const width = widthOf(branch);
    if (width < LEAST_BOX_WIDTH) {
      rest += width;
      continue;
    }
    level.push({ branch, x, width });
    x += width;
  }
  // Left blank, they would pass for the box's own cost.
  if (rest >= LEAST_BOX_WIDTH) box.crumbs = { x, width: rest };
}

class FlameView {
  /** @param {App} app */
  constructor({ weights, links }) {
    this.links = links;
    this.weights = weights;
    /** @type {boolean[] | null} */
    this.found = null;
    this.isReversed = false;
    this.hasBaseWidths = false;
    /** @type {ChangeScale | null} */
    this.changeScale = null;
    this.root = topDown(weights, null);
    /** @type {number[]} the path of the branch that fills the width */
    this.zoomPath = [];
    /** @type {Box[][]} by depth */
    this.levels = [];
    this.zoomDepth = 0;

    this.canvas = element("canvas", "");
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", "Flame graph. The Top down tab has the same as text.");
    this.extent = element("div", "", this.canvas);
    this.scroller = element("div", "flames", this.extent);
    this.zoomText = element("span", "zoom");
    this.reset = button("", "Reset zoom", () => this.zoom([]));
    this.source = button("to-source", "Source", () => links.open(this.layOut().routine));
    this.source.title = "Show the source and the assembly of the frame that is zoomed to";
    this.reverse = button("reverse", "Reverse", () => this.flip());
    this.reverse.title = "Start from the functions in which the samples fell";
    this.legend = element("span", "legends", ...weights.base ? [] : this.kindLegend());
    this.unseen = element("span", "caveat");
    this.widths = button("widths", "Baseline widths", () => this.switchWidths());
    this.widths.title = "Draw frames as wide as they were, which shows those that are gone";
    const toolbar = element("div", "toolbar", this.legend, this.zoomText, this.reset, this.source,
      ...weights.base ? [this.unseen, this.widths] : [], this.reverse);
    this.element = element("div", "flame", toolbar, this.scroller);

    this.scroller.addEventListener("scroll", () => this.paint());
    this.canvas.addEventListener("mousemove", (event) => this.describe(event));
    this.canvas.addEventListener("mouseleave", hideTooltip);
    this.canvas.addEventListener("click", (event) => {
      const box = this.boxAt(event);
      if (box) this.zoom(box.branch.path);
    });
  }

  kindLegend() {
    const present = new Set(this.weights.profile.routines.map(({ kind }) => String(kind)));
    return Object.entries(KIND_TITLES).filter(([kind]) => present.has(kind))
      .map(([kind, title]) => element("span", `legend ${kind}`, title));
  }

  switchWidths() {
    this.hasBaseWidths = !this.hasBaseWidths;
    this.widths.setAttribute("aria-pressed", String(this.hasBaseWidths));
    this.draw();
  }

  /**
   * @param {Branch} branch
   * @param {boolean} inBase
   */
  shareOf({ period, base }, inBase = this.hasBaseWidths) {
    return inBase ? this.weights.baseShare(base.period) : this.weights.share(period);
  }

  flip() {
    this.isReversed = !this.isReversed;
    this.reverse.setAttribute("aria-pressed", String(this.isReversed));
    this.update(this.found);
    this.zoom([]);
  }

  /** @param {number[]} path */
  zoom(path) {
    this.zoomPath = path;
    hideTooltip();
    this.draw();
  }

  /** @param {boolean[] | null} found */
  update(found) {
    this.found = found;
    this.root = (this.isReversed ? bottomUp : topDown)(this.weights, null);
  }

  /** @param {Branch} branch */
  nameOf(branch) {
    return branch.parent ? this.weights.profile.routines[branch.routine].name : "all";
  }

  /** Places the boxes that are wide enough to see, and returns the branch zoomed to. */
  layOut() {
    const width = this.scroller.clientWidth;
    let focus = this.root;
    this.levels = [[{ branch: focus, x: 0, width }]];
    for (const routine of this.zoomPath) {
      const child = focus.child(routine);
      if (!child || !this.shareOf(child)) break;
      focus = child;
      this.levels.push([{ branch: focus, x: 0, width }]);
    }
    const scale = this.shareOf(focus) ? width / this.shareOf(focus) : 0;
    const widthOf = (/** @type {Branch} */ branch) => this.shareOf(branch) * scale;
    for (let level = this.levels[focus.depth]; ;) {
      /** @type {Box[]} */
      const next = [];
      for (const box of level) placeChildren(box, widthOf, next);
      if (!next.length) return focus;
      this.levels.push(level = next);
    }
  }

  /**
   * Fits the colours to the changes, and counts the frames that only the other widths would show.
   * @param {Branch} focus
   */
  compare(focus) {
    const least = LEAST_BOX_WIDTH / this.scroller.clientWidth;
    /** @type {(branch: Branch, inBase: boolean) => boolean} */
    const isWide = (branch, inBase) =>
      this.shareOf(branch, inBase) > least * this.shareOf(focus, inBase);
    const own = this.hasBaseWidths;
    let greatest = Math.abs(focus.change);
    let unseen = 0;
    for (const { branch } of this.levels.slice(focus.depth).flat()) {
      for (const child of branch.children) {
        greatest = Math.max(greatest, Math.abs(child.change));
        if (!isWide(child, own) && isWide(child, !own)) unseen += this.shareOf(child, !own);
      }
    }
    this.changeScale = new ChangeScale(greatest);
    this.legend.replaceChildren(...this.changeScale.legend());
    this.unseen.hidden = !unseen;
    this.unseen.textContent = own ? `not drawn: ${percentText(unseen)} that is new or was tiny`
      : `not drawn: ${percentText(unseen)} of the baseline, now gone or tiny`;
  }

  draw() {
    const focus = this.layOut();
    if (this.weights.base) this.compare(focus);
    const share = percentText(this.shareOf(focus));
    this.zoomText.textContent = focus.parent ? `${share} in ${this.nameOf(focus)}` : "";
    this.reset.hidden = !this.zoomPath.length;
    this.source.hidden = !focus.parent || !this.links.addressOf(focus.routine);
    this.zoomDepth = focus.depth;
    this.extent.style.height = `${(this.levels.length + 1) * FLAME_ROW_HEIGHT}px`;
    this.canvas.style.height = `${this.scroller.clientHeight}px`;
    this.paint();
  }

  paint() {
    const context = freshContext(this.canvas);
    const palette = flamePalette();
    const { scrollTop, clientHeight } = this.scroller;
    const first = Math.max(Math.floor(scrollTop / FLAME_ROW_HEIGHT) - 1, 0);
    context.translate(0, -scrollTop);
    for (const level of this.levels.slice(first, first + clientHeight / FLAME_ROW_HEIGHT + 3)) {
      for (const box of level) this.paintBox(context, palette, box);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {ReturnType<flamePalette>} palette
   * @param {Box} box
   */
  paintBox(context, palette, { branch, x, width, crumbs }) {
    const y = branch.depth * FLAME_ROW_HEIGHT;
    const routine = this.weights.profile.routines[branch.routine];
    const isFound = this.found?.[branch.routine];
    const isFaint = this.found ? !isFound : branch.depth < this.zoomDepth;
    context.globalAlpha = isFaint ? 0.4 : 1;
    context.fillStyle = this.changeScale?.colour(branch.change)
      ?? (isFound ? palette.match : routine ? palette.of(routine) : palette.plain);
    fillFlame(context, x, y, width);
    if (crumbs) {
      context.fillStyle = palette.plain;
      fillFlame(context, crumbs.x, y + FLAME_ROW_HEIGHT, crumbs.width);
    }
    if (width < LEAST_LABEL_WIDTH) return;
    const label = this.labelOf(context, branch, width - 9);
    context.globalAlpha = isFaint ? 0.7 : 1;
    context.fillStyle = palette.ink;
    context.fillText(label, Math.round(x) + 4, y + FLAME_ROW_HEIGHT / 2);
  }

  /**
   * The name, and then the change if there is one and room for it.
   * @param {CanvasRenderingContext2D} context
   * @param {Branch} branch
   * @param {number} room
   */
  labelOf(context, branch, room) {
    const name = this.nameOf(branch);
    if (this.changeScale && Math.abs(branch.change) >= LEAST_CHANGE) {
      const full = `${name} ${changeText(branch.change)}`;
      if (context.measureText(full).width <= room) return full;
    }
    return fitText(context, name, room);
  }

  /** @param {MouseEvent} pointer */
  boxAt({ offsetX, offsetY }) {
    const level = this.levels[Math.floor((offsetY + this.scroller.scrollTop) / FLAME_ROW_HEIGHT)];
    return level?.find(({ x, width }) => offsetX >= x && offsetX < x + width);
  }

  /** @param {MouseEvent} pointer */
  describe(pointer) {
    const branch = this.boxAt(pointer)?.branch;
    this.canvas.style.cursor = branch ? "pointer" : "";
    if (!branch) {
      hideTooltip();
      return;
    }
    const { weights } = this;
    const share = percentText(weights.share(branch.period));
    const total = `${share} · ${counted(branch.samples, "sample")}`;
    const own = branch.self ? ` · self ${percentText(weights.share(branch.self))}` : "";
    const costs = weights.base ? comparisonLines(branch) : [total + own];
    const routine = weights.profile.routines[branch.routine];
    if (!routine) {
      showTooltip(pointer, element("b", "", "all"), ...costs);
      return;
    }
    showTooltip(pointer, element("b", "", ...routineLabel(routine)), ...costs,
      element("small", "", [routine.file, routine.dso].filter(Boolean).join(" · ")));
  }
}
