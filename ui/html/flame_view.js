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
  return fitName(text, Math.max(Math.floor(room / context.measureText("0").width), 2));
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
  constructor(app) {
    const { weights, links } = app;
    this.app = app;
    this.links = links;
    this.weights = weights;
    /** @type {boolean[] | null} */
    this.found = null;
    /** @type {ChangeScale | null} */
    this.changeScale = null;
    this.root = topDown(weights, null);
    /** The branch that fills the width. */
    this.zoomed = this.root;
    /** The path of the frame that the keys move from. */
    this.cursorPath = "";
    /** @type {Box | undefined} */
    this.cursor = undefined;
    /** @type {Box[][]} by depth */
    this.levels = [];

    this.canvas = element("canvas", "");
    this.extent = element("div", "", this.canvas);
    this.scroller = described(element("div", "flames", this.extent), {
      tabindex: 0, role: "application",
      "aria-label": "Flame graph. Arrows move, Enter zooms. Top down has the same as a tree.",
    });
    this.astray = described(element("span", "caveat astray"), { role: "status" });
    this.zoomText = element("span", "zoom");
    this.reset = button("", "Reset zoom", () => app.change({ zoom: "" }));
    this.source = button("to-source", "Source",
      () => links.open(this.zoomed.routine, this.zoomed.example.node));
    this.source.title = "Show the source and the assembly of the frame that is zoomed to";
    this.reverse = button("reverse", "Reverse",
      () => app.change({ reverse: app.state.reverse ? "" : "1", zoom: "" }));
    this.reverse.title = "Start from the functions in which the samples fell";
    this.legend = element("span", "legends", ...weights.base ? [] : this.kindLegend());
    this.unseen = element("span", "caveat");
    this.widths = button("widths", "Baseline widths",
      () => app.change({ widths: app.state.widths ? "" : "base" }));
    this.widths.title = "Draw frames as wide as they were, which shows those that are gone";
    this.more = described(button("", "⋯", () => {
      const { left, bottom } = this.more.getBoundingClientRect();
      this.openMenu(this.zoomed, { x: left, y: bottom });
    }), { "aria-label": "Menu of the frame that is zoomed to", "aria-haspopup": "menu" });
    const toolbar = element("div", "toolbar", this.legend, this.astray, this.zoomText, this.reset,
      this.source, this.more, ...weights.base ? [this.unseen, this.widths] : [], this.reverse);
    this.element = element("div", "flame", toolbar, this.scroller);

    this.scroller.addEventListener("scroll", () => this.paint());
    this.canvas.addEventListener("mousemove", (event) => this.describe(event));
    this.canvas.addEventListener("mouseleave", hideTooltip);
    this.canvas.addEventListener("click", (event) => {
      const box = this.boxAt(event);
      if (!box) return;
      this.cursorPath = box.branch.path;
      app.change({ zoom: this.cursorPath });
    });
    this.canvas.addEventListener("contextmenu", (event) => {
      const branch = this.boxAt(event)?.branch;
      if (!branch?.parent) return;
      event.preventDefault();
      this.openMenu(branch, event);
    });
    this.scroller.addEventListener("keydown", (event) => this.onKey(event));
    this.scroller.addEventListener("focus", () => this.showCursor());
    this.scroller.addEventListener("blur", () => this.paint());
  }

  get hasBaseWidths() {
    return Boolean(this.weights.base && this.app.state.widths);
  }

  focus() {
    this.scroller.focus();
  }

  /**
   * @param {Branch} branch
   * @param {{x: number, y: number}} point
   */
  openMenu(branch, point) {
    if (branch.parent) this.app.menu.open(point, branch.routine, branch.example.node);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (!this.cursor || event.ctrlKey || event.metaKey || event.altKey) return;
    const { branch, x } = this.cursor;
    const level = this.levels[branch.depth];
    const position = level.indexOf(this.cursor);
    const moves = {
      ArrowLeft: level[position - 1], ArrowRight: level[position + 1],
      Home: level[0], End: level.at(-1),
      ArrowUp: this.levels[branch.depth - 1]?.find((box) => box.branch === branch.parent),
      ArrowDown: this.levels[branch.depth + 1]?.find((box) => box.branch.parent === branch),
    };
    if (event.key in moves) {
      this.moveTo(moves[/** @type {keyof moves} */ (event.key)] ?? this.cursor);
    } else if (event.key === "Enter" || event.key === " ") {
      this.app.change({ zoom: branch.path });
    } else if (event.key === "a" && branch.parent) {
      this.links.open(branch.routine, branch.example.node);
    } else if (asksForMenu(event)) {
      const { left, top } = this.extent.getBoundingClientRect();
      this.openMenu(branch, { x: left + x, y: top + (branch.depth + 1) * FLAME_ROW_HEIGHT });
    } else return;
    event.preventDefault();
  }

  /** @param {Box} box */
  moveTo(box) {
    const { scroller } = this;
    const top = box.branch.depth * FLAME_ROW_HEIGHT;
    const least = top + 2 * FLAME_ROW_HEIGHT - scroller.clientHeight;
    this.cursor = box;
    this.cursorPath = box.branch.path;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, least), top);
    this.showCursor();
  }

  showCursor() {
    if (this.cursor) tell(...this.linesOf(this.cursor.branch));
    this.paint();
  }

  kindLegend() {
    const present = new Set(this.weights.profile.routines.map(({ kind }) => String(kind)));
    return Object.entries(KIND_TITLES).filter(([kind]) => present.has(kind))
      .map(([kind, title]) => element("span", `legend ${kind}`, title));
  }

  /**
   * @param {Branch} branch
   * @param {boolean} inBase
   */
  shareOf({ period, base }, inBase = this.hasBaseWidths) {
    return inBase ? this.weights.baseShare(base.period) : this.weights.share(period);
  }

  /** @param {boolean[] | null} found */
  update(found) {
    this.found = found;
    this.root = (this.app.state.reverse ? bottomUp : topDown)(this.weights, null);
    this.reverse.setAttribute("aria-pressed", String(Boolean(this.app.state.reverse)));
    this.widths.setAttribute("aria-pressed", String(this.hasBaseWidths));
  }

  /** @param {Branch} branch */
  nameOf(branch) {
    return branch.parent ? this.weights.profile.routines[branch.routine].name : "all";
  }

  /** Places the boxes that are wide enough to see, and returns the branch zoomed to. */
  layOut() {
    const width = this.scroller.clientWidth;
    const focus = this.root.follow(this.app.state.zoom, (branch) => this.shareOf(branch));
    this.levels = [];
    for (let /** @type {Branch | null} */ at = focus; at; at = at.parent) {
      this.levels.push([{ branch: at, x: 0, width }]);
    }
    this.levels.reverse();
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

  /** Says so if the frame that was zoomed to has no samples under the current filters. */
  admitAstray() {
    const { zoom } = this.app.state;
    const tag = zoom.slice(zoom.lastIndexOf(".") + 1);
    this.astray.hidden = this.zoomed.path === zoom;
    if (this.astray.hidden) return;
    const name = this.weights.profile.routines.find((routine) => routineTag(routine) === tag)?.name;
    this.astray.textContent = `${name ? shortenName(name, 40) : "the frame"}, which was zoomed to, \
is not in this view; showing what leads to it`;
  }

  draw() {
    const focus = this.layOut();
    const hasMoved = focus.path !== this.zoomed.path;
    this.zoomed = focus;
    if (this.weights.base) this.compare(focus);
    const share = percentText(this.shareOf(focus));
    this.zoomText.textContent =
      focus.parent ? `${share} in ${shortenName(this.nameOf(focus), 60)}` : "";
    this.admitAstray();
    this.reset.hidden = !this.app.state.zoom;
    this.more.hidden = !focus.parent;
    this.source.hidden = !focus.parent || !this.links.hasCode(focus.routine, focus.example.node);
    this.extent.style.height = `${(this.levels.length + 1) * FLAME_ROW_HEIGHT}px`;
    this.canvas.style.height = `${this.scroller.clientHeight}px`;
    const marked = this.root.follow(this.cursorPath || focus.path);
    this.cursor = this.levels[marked.depth]?.find(({ branch }) => branch === marked)
      ?? this.levels[focus.depth][0];
    // A deep frame that an address names must come into sight, with room for what it calls.
    const top = focus.depth * FLAME_ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.scroller;
    if (hasMoved && (top < scrollTop || top > scrollTop + clientHeight * 0.75)) {
      this.scroller.scrollTop = top - clientHeight / 4;
    }
    if (document.activeElement === this.scroller) this.showCursor();
    else this.paint();
  }

  paint() {
    const context = freshContext(this.canvas);
    const palette = flamePalette();
    const { scrollTop, clientHeight } = this.scroller;
    const first = Math.max(Math.floor(scrollTop / FLAME_ROW_HEIGHT) - 1, 0);
    context.font = `11px ${themeValue("mono")}`;
    context.translate(0, -scrollTop);
    for (const level of this.levels.slice(first, first + clientHeight / FLAME_ROW_HEIGHT + 3)) {
      for (const box of level) this.paintBox(context, palette, box);
    }
    if (!this.cursor || !this.scroller.matches(":focus-visible")) return;
    const { x, width, branch } = this.cursor;
    drawCursor(context, x, branch.depth * FLAME_ROW_HEIGHT, width, FLAME_ROW_HEIGHT);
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
    const isFaint = this.found ? !isFound : branch.depth < this.zoomed.depth;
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
    context.globalAlpha = 1;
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
    if (branch) showTooltip(pointer, ...this.linesOf(branch));
    else hideTooltip();
  }

  /** @param {Branch} branch */
  linesOf(branch) {
    const { weights } = this;
    const share = percentText(weights.share(branch.period));
    const total = `${share} · ${counted(branch.samples, "sample")}`;
    const own = branch.self ? ` · self ${percentText(weights.share(branch.self))}` : "";
    const costs = weights.base ? comparisonLines(branch) : [total + own];
    const routine = weights.profile.routines[branch.routine];
    if (!routine) return [element("b", "", "all"), ...costs];
    return [element("b", "", ...routineLabel(routine)), ...costs,
      element("small", "", [routine.file, routine.dso].filter(Boolean).join(" · "))];
  }
}
