// Adds zoom, search, keys and tooltips to a flame graph that is complete without them.

/**
 * @typedef {object} Frame
 * @property {SVGGElement} group
 * @property {SVGRectElement} rect
 * @property {SVGTextElement | null} label
 * @property {string} name
 * @property {string} details
 * @property {boolean} isSearchable  false for the root, and for what stands for thin frames
 * @property {number} depth
 * @property {number} start  in the units of the axis: periods, or nanoseconds in a chart
 * @property {number} end
 * @property {number} period
 * @property {number} side  1 in the graph that has the baseline's widths, else 0
 * @property {string} path  the same for a frame's counterpart on the other side
 * @property {string} change  to follow the name
 */

(() => {
  const SVG = "http://www.w3.org/2000/svg";
  const HTML = "http://www.w3.org/1999/xhtml";
  const WIDE_CHARACTER = /[\u1100-\u115f\u2e80-\ud7a3\uff00-\uff60\u{1f300}-\u{3ffff}]/u;
  const LEAST_LABEL_COLUMNS = 3;
  const SCROLL_BAR_WIDTH = 16;
  const WIDEST_FITTED = 1200;
  const HINT = "Arrows move, Enter zooms, Escape goes back";

  const root = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
  const canvas = /** @type {SVGGElement} */ (document.querySelector("#frames"));
  const axis = /** @type {SVGGElement | null} */ (document.querySelector("#axis"));
  const setting = (/** @type {string} */ name) => Number(canvas.dataset[name]);
  const [left, width, span] = ["left", "width", "span"].map(setting);
  const [columnWidth, padding] = ["column", "padding"].map(setting);
  const wholes = (canvas.dataset.before ? ["total", "before"] : ["total"]).map(setting);

  /**
   * @param {Element} parent
   * @param {string} namespace
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   */
  function add(parent, namespace, tag, attributes) {
    const element = parent.appendChild(document.createElementNS(namespace, tag));
    for (const [name, value] of Object.entries(attributes)) {
      element.setAttribute(name, String(value));
    }
    return element;
  }

  /**
   * @param {SVGGElement} group
   * @returns {Frame}
   */
  function readFrame(group) {
    const [title, rect, label] = group.children;
    const [depth, start, size, period] = (group.dataset.box ?? "").split(" ").map(Number);
    const details = title.textContent ?? "";
    title.remove(); // or the browser's own tooltip would cover ours
    return {
      group, depth, start, period, details,
      end: start + size,
      side: Number(group.dataset.side ?? 0),
      path: `${group.dataset.node} ${depth}`,
      change: group.dataset.change ?? "",
      rect: /** @type {SVGRectElement} */ (rect),
      label: /** @type {SVGTextElement} */ (label) ?? null,
      name: details.split("\n", 1)[0],
      isSearchable: !group.classList.contains("summary"),
    };
  }

  // Each frame comes before those that rest on it.
  const frames = [...canvas.querySelectorAll("g")].map(readFrame);
  const frameOf = new Map(frames.map((frame) => [/** @type {Element} */ (frame.group), frame]));
  const frameAt = (/** @type {Event} */ event) =>
    frameOf.get(/** @type {Element} */ (event.target).closest("g") ?? root);
  if (!frames.length) return;

  // The heading, legend, axis and controls stay in view while a tall graph scrolls beneath them.
  const header = add(root, SVG, "svg", { height: setting("top") });
  add(header, SVG, "rect", { class: "paper", width: "100%", height: "100%" });
  header.append(...root.querySelectorAll(":scope > text, #legend"));
  if (axis) add(header, SVG, "use", { href: "#axis" });
  const bar = add(header, SVG, "foreignObject", { x: left, y: setting("bar"), width, height: 24 });
  const controls = add(bar, HTML, "div", { id: "controls" });
  const query = /** @type {HTMLInputElement} */ (add(controls, HTML, "input", {
    id: "search", placeholder: 'Search: text, "name" or /pattern/', "aria-label": "Search",
    spellcheck: "false",
  }));
  const reset = add(controls, HTML, "button", { id: "reset", disabled: "" });
  reset.textContent = "Reset zoom";
  const matched = add(controls, HTML, "output", { id: "matched" });
  const overlay = add(root, SVG, "foreignObject", { width: "100%", height: "100%" });
  const tooltip = /** @type {HTMLElement} */ (
    add(overlay, HTML, "div", { id: "tooltip", role: "status", hidden: "" }));
  canvas.setAttribute("tabindex", "0");
  canvas.setAttribute("role", "application");
  canvas.setAttribute("aria-label", `Flame graph. ${HINT}.`);
  /** The frame that the keys move from. */
  let cursor = frames[0];

  // A window that is narrower than the picture gets all of it, with text of the same size.
  const pageWidth = width + 2 * left;
  let drawnWidth = width;
  /** @type {{start: number, end: number, depth: number}[]} */
  let zoomed = [];

  /**
   * @param {string} name
   * @param {number} room  in pixels
   */
  function shorten(name, room) {
    let columns = Math.floor(room / columnWidth);
    if (columns < LEAST_LABEL_COLUMNS) return "";
    const kept = [];
    const brief = fitName(name, columns);
    for (const character of brief) {
      columns -= WIDE_CHARACTER.test(character) ? 2 : 1;
      if (columns < 0) return kept.slice(0, -1).join("") + "…";
      kept.push(character);
    }
    return brief;
  }

  /**
   * @param {Frame} frame
   * @param {number} x
   * @param {number} size
   */
  function place(frame, x, size) {
    const room = size - 2 * padding;
    const full = frame.change ? `${frame.name} ${frame.change}` : frame.name;
    const text = shorten(full, room) === full ? full : shorten(frame.name, room);
    frame.rect.setAttribute("x", x.toFixed(2));
    frame.rect.setAttribute("width", (size - Math.min(size / 4, 0.6)).toFixed(2));
    if (text && !frame.label) {
      const y = frame.rect.y.baseVal.value + setting("baseline");
      frame.label = /** @type {SVGTextElement} */ (add(frame.group, SVG, "text", { y }));
    }
    if (frame.label) {
      frame.label.setAttribute("x", (x + padding).toFixed(1));
      frame.label.textContent = text;
    }
  }

  /**
   * @param {SVGGElement} group
   * @param {number} start
   * @param {number} end
   */
  function drawAxis(group, start, end) {
    const [y1, y2, y, spacing] = ["top", "bottom", "baseline", "spacing"].map(
      (name) => Number(group.dataset[name]));
    const least = Math.max(1, (end - start) * spacing / drawnWidth);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const unit = Math.min(3, Math.floor(Math.log10(end) / 3));
    group.replaceChildren();
    for (let tick = Math.ceil(start / step); tick * step <= end; tick++) {
      const x = left + (tick * step - start) / (end - start) * drawnWidth;
      const text = `${tick * step / 1000 ** unit} ${["ns", "µs", "ms", "s"][unit]}`;
      add(group, SVG, "line", { x1: x, x2: x, y1, y2 });
      add(group, SVG, "text", { x: x + padding, y, class: "note" }).textContent =
        shorten(text, left + drawnWidth - x);
    }
  }

  /**
   * @param {Frame} frame
   * @param {number} side
   */
  function counterpart(frame, side) {
    if (side === frame.side) return frame;
    return frames.find((other) => other.side === side && other.path === frame.path)
      ?? { start: 0, end: 0, depth: 0 };
  }

  /** @param {{start: number, end: number, depth: number}[]} foci  one for each side */
  function zoom(foci) {
    const size = Math.max(...foci.map(({ start, end }) => end - start));
    if (size <= 0) return;
    zoomed = foci;
    const scale = drawnWidth / size;
    for (const frame of frames) {
      const { start, end, depth } = foci[frame.side];
      const from = Math.max(frame.start, start);
      const to = Math.min(frame.end, end);
      frame.group.style.display = from < to ? "" : "none";
      frame.group.classList.toggle("caller", !axis && frame.depth < depth);
      if (from < to) place(frame, left + (from - start) * scale, (to - from) * scale);
    }
    if (axis) drawAxis(axis, foci[0].start, foci[0].end);
    reset.toggleAttribute("disabled", size === span && !foci.some(({ depth }) => depth));
  }

  const zoomOut = () => zoom(wholes.map(() => ({ start: 0, end: span, depth: 0 })));

  /** @param {Frame} frame */
  function zoomTo(frame) {
    zoom(wholes.map((_, side) => counterpart(frame, side)));
  }

  function fitWindow() {
    const fitted = Math.max(Math.min(pageWidth, innerWidth - SCROLL_BAR_WIDTH), 4 * left);
    // A picture that was made wider than usual is meant to be scrolled.
    if (fitted - 2 * left === drawnWidth || pageWidth > WIDEST_FITTED) return;
    drawnWidth = fitted - 2 * left;
    root.setAttribute("width", String(fitted));
    root.viewBox.baseVal.width = fitted;
    bar.setAttribute("width", String(drawnWidth));
    if (zoomed.length) zoom(zoomed);
    else zoomOut();
  }

  const searched = [...new Set(frames.flatMap((frame) => frame.isSearchable ? [frame.name] : []))];
  /** @type {{names: string[], sides: {unit: number, nodes: number[][]}[]} | undefined} */
  let index;

  /** For each side, the period of all stacks that match; see flamegraph_index.c. */
  function searchIndex() {
    const lines = (/** @type {Element | null} */ list) =>
      (list?.textContent ?? "").split("\n").slice(0, -1);
    index ??= {
      names: lines(document.querySelector("#names")),
      sides: [...document.querySelectorAll(".stacks")].map((stacks) => ({
        unit: Number(stacks.getAttribute("data-unit")),
        nodes: lines(stacks).map((line) => line.split(" ").map(Number)),
      })),
    };
    // What is drawn is searched in the same go, so that the query means one thing.
    const found = searchNames(query.value, [...index.names, ...searched]) ?? [];
    const periods = index.sides.map(({ unit, nodes }) => {
      let period = 0;
      for (let i = 0; i < nodes.length; i++) {
        let name = 0;
        if (!nodes[i].some((step, at) => at > 1 && found[name += step])) continue;
        period += nodes[i][1] * unit;
        i += nodes[i][0];
      }
      return period;
    });
    const drawn = found.slice(index.names.length);
    return { periods, names: new Set(searched.filter((_, i) => drawn[i])) };
  }

  /** @param {number[]} periods */
  function sharesText(periods) {
    return wholes.map((whole, side) => `${(100 * periods[side] / (whole || 1)).toFixed(2)}%`)
      .reverse().join(" → ");
  }

  function search() {
    let found;
    try {
      found = searchIndex();
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
    const periods = wholes.map(() => 0);
    let countedDepth = Infinity; // a sample counts once, however many of its frames match
    for (const frame of frames) {
      const isMatch = frame.isSearchable && Boolean(found?.names.has(frame.name));
      frame.group.classList.toggle("match", isMatch);
      if (frame.depth > countedDepth) continue;
      countedDepth = isMatch ? frame.depth : Infinity;
      if (isMatch) periods[frame.side] += frame.period;
    }
    // There is an index only if frames were left out.
    const [drawn, all] = [periods, found?.periods.length ? found.periods : periods].map(sharesText);
    const text = `Matched: ${all}${all === drawn ? "" : `, with ${drawn} wide enough to draw`}`;
    canvas.classList.toggle("searched", Boolean(query.value.trim()));
    matched.textContent = query.value.trim() && (found ? text : "invalid pattern");
  }

  /**
   * @param {Frame | undefined} frame
   * @param {{x: number, y: number}} point in the window
   */
  function showTooltip(frame, point) {
    tooltip.hidden = !frame;
    if (!frame) return;
    tooltip.replaceChildren();
    add(tooltip, HTML, "b", {}).textContent = frame.name;
    tooltip.append(frame.details.slice(frame.name.length));
    const page = root.getBoundingClientRect();
    const { offsetWidth, offsetHeight } = tooltip;
    const x = Math.min(point.x + 12, Math.min(page.right, innerWidth) - offsetWidth - left);
    const fitsBelow = point.y + 18 + offsetHeight < Math.min(page.bottom, innerHeight);
    const y = point.y + (fitsBelow ? 18 : -offsetHeight - 12);
    tooltip.style.left = `${Math.max(0, x - page.left)}px`;
    tooltip.style.top = `${Math.max(0, y - page.top)}px`;
  }

  /** @param {Frame} frame */
  function moveTo(frame) {
    cursor.group.classList.remove("cursor");
    cursor = frame;
    cursor.group.classList.add("cursor");
    if (!canvas.matches(":focus-visible")) return;
    cursor.rect.scrollIntoView({ block: "nearest", inline: "nearest" });
    scrollBy(0, Math.min(cursor.rect.getBoundingClientRect().top - setting("top"), 0));
    const { x, y, height } = cursor.rect.getBoundingClientRect();
    showTooltip(cursor, { x, y: y + height / 2 });
  }

  /**
   * The nearest frame that is shown in a direction, across lanes too. Of a row above or below, it
   * is the one that shares most of the cursor's width.
   * @param {number} across
   * @param {number} down
   */
  function neighbour(across, down) {
    const boxOf = (/** @type {Frame} */ { rect: { x, y, width: size } }) =>
      ({ from: x.baseVal.value, to: x.baseVal.value + size.baseVal.value, y: y.baseVal.value });
    const own = boxOf(cursor);
    let [best, least] = [cursor, Infinity];
    for (const frame of frames) {
      if (frame.group.style.display) continue;
      const { from, to, y } = boxOf(frame);
      const way = down ? (y - own.y) * down : y === own.y ? (from - own.from) * across : 0;
      const overlap = Math.min(to, own.to) - Math.max(from, own.from);
      const distance = down ? (way + (overlap > 0 ? 0 : 1e6)) * 1e6 - overlap : way;
      if (way > 0 && distance < least) [best, least] = [frame, distance];
    }
    return best;
  }

  /** @param {KeyboardEvent} event */
  function pressKey(event) {
    if (event.altKey) return;
    const wantsSearch = event.ctrlKey || event.metaKey ? event.key === "f"
      : event.key === "/" && event.target !== query;
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[
      event.key];
    if (wantsSearch) {
      query.focus();
      query.select();
    } else if (event.key === "Escape") {
      tooltip.hidden = true;
      if (!query.value) zoomOut();
      query.value = "";
      search();
    } else if (event.target === query) {
      if (event.key !== "Enter") return;
      canvas.focus();
      moveTo(frames.find(({ group }) => !group.style.display && group.matches(".match")) ?? cursor);
    } else if (way) {
      canvas.focus({ preventScroll: true });
      moveTo(neighbour(way[0], way[1]));
    } else if (event.target === canvas && (event.key === "Enter" || event.key === " ")) {
      zoomTo(cursor);
      moveTo(cursor);
    } else return;
    event.preventDefault();
  }

  canvas.addEventListener("click", (event) => {
    const frame = frameAt(event);
    if (!frame) return;
    zoomTo(frame);
    moveTo(frame);
  });
  // On the window, as Chromium lets the Tab key stop at any part of an SVG that listens for focus.
  addEventListener("focusin", ({ target }) => {
    tooltip.hidden = true;
    if (target === canvas) moveTo(cursor);
  });
  root.addEventListener("mousemove", (event) => showTooltip(frameAt(event), event));
  root.addEventListener("mouseleave", () => { tooltip.hidden = true; });
  reset.addEventListener("click", () => {
    canvas.focus({ preventScroll: true });
    zoomOut();
  });
  query.addEventListener("input", search);
  addEventListener("keydown", pressKey);
  addEventListener("scroll", () => {
    header.setAttribute("y", String(scrollY));
    bar.setAttribute("x", String(left + scrollX));
  });
  addEventListener("resize", fitWindow);
  fitWindow();
  // The top of a tall graph is a few thin spikes, so start at its root.
  if (window === top) frames[0].rect.scrollIntoView({ block: "center" });
})();
