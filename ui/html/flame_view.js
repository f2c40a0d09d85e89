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
 * @param {number} scale pixels for a period of 1
 * @param {Box[]} level
 */
function placeChildren(box, scale, level) {
  let x = box.x;
  let rest = 0;
  for (const branch of box.branch.children) {
    const width = branch.period * scale;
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
  /** @param {Weights} weights */
  constructor(weights) {
    this.weights = weights;
    /** @type {boolean[] | null} */
    this.found = null;
    this.isReversed = false;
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
    this.reverse = button("reverse", "Reverse", () => this.flip());
    this.reverse.title = "Start from the functions in which the samples fell";
    this.element = element("div", "flame", this.toolbar(), this.scroller);

    this.scroller.addEventListener("scroll", () => this.paint());
    this.canvas.addEventListener("mousemove", (event) => this.describe(event));
    this.canvas.addEventListener("mouseleave", hideTooltip);
    this.canvas.addEventListener("click", (event) => {
      const box = this.boxAt(event);
      if (box) this.zoom(box.branch.path);
    });
  }

  toolbar() {
    const present = new Set(this.weights.profile.routines.map(({ kind }) => String(kind)));
    const legend = Object.entries(KIND_TITLES).filter(([kind]) => present.has(kind))
      .map(([kind, title]) => element("span", `legend ${kind}`, title));
    return element("div", "toolbar", ...legend, this.zoomText, this.reset, this.reverse);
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
      if (!child) break;
      focus = child;
      this.levels.push([{ branch: focus, x: 0, width }]);
    }
    const scale = focus.period ? width / focus.period : 0;
    for (let level = this.levels[focus.depth]; ;) {
      /** @type {Box[]} */
      const next = [];
      for (const box of level) placeChildren(box, scale, next);
      if (!next.length) return focus;
      this.levels.push(level = next);
    }
  }

  draw() {
    const focus = this.layOut();
    const share = percentText(this.weights.share(focus.period));
    this.zoomText.textContent = focus.parent ? `${share} in ${this.nameOf(focus)}` : "";
    this.reset.hidden = !this.zoomPath.length;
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
    context.fillStyle = isFound ? palette.match : routine ? palette.of(routine) : palette.plain;
    fillFlame(context, x, y, width);
    if (crumbs) {
      context.fillStyle = palette.plain;
      fillFlame(context, crumbs.x, y + FLAME_ROW_HEIGHT, crumbs.width);
    }
    if (width < LEAST_LABEL_WIDTH) return;
    const label = fitText(context, this.nameOf(branch), width - 9);
    context.globalAlpha = isFaint ? 0.7 : 1;
    context.fillStyle = palette.ink;
    context.fillText(label, Math.round(x) + 4, y + FLAME_ROW_HEIGHT / 2);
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
    const routine = weights.profile.routines[branch.routine];
    if (!routine) {
      showTooltip(pointer, element("b", "", "all"), total);
      return;
    }
    showTooltip(pointer, element("b", "", ...routineLabel(routine)),
      branch.self ? `${total} · self ${percentText(weights.share(branch.self))}` : total,
      element("small", "", [routine.file, routine.dso].filter(Boolean).join(" · ")));
  }
}
