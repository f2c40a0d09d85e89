// Adds zoom, search and tooltips to a flame graph that is complete without them.
"use strict";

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
  const matched = add(controls, HTML, "output", { id: "matched" });
  const query = /** @type {HTMLInputElement} */ (add(controls, HTML, "input", {
    id: "search", placeholder: "Search by regex ( / )", "aria-label": "Search", spellcheck: "false",
  }));
  const reset = add(controls, HTML, "button", { id: "reset", disabled: "" });
  reset.textContent = "Reset zoom";
  const overlay = add(root, SVG, "foreignObject", { width: "100%", height: "100%" });
  const tooltip = /** @type {HTMLElement} */ (
    add(overlay, HTML, "div", { id: "tooltip", hidden: "" }));

  /**
   * @param {string} name
   * @param {number} room  in pixels
   */
  function shorten(name, room) {
    let columns = Math.floor(room / columnWidth);
    if (columns < LEAST_LABEL_COLUMNS) return "";
    const kept = [];
    for (const character of name) {
      columns -= WIDE_CHARACTER.test(character) ? 2 : 1;
      if (columns < 0) return kept.slice(0, -1).join("") + "…";
      kept.push(character);
    }
    return name;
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
    const least = Math.max(1, (end - start) * spacing / width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const unit = Math.min(3, Math.floor(Math.log10(end) / 3));
    group.replaceChildren();
    for (let tick = Math.ceil(start / step); tick * step <= end; tick++) {
      const x = left + (tick * step - start) / (end - start) * width;
      const text = `${tick * step / 1000 ** unit} ${["ns", "µs", "ms", "s"][unit]}`;
      add(group, SVG, "line", { x1: x, x2: x, y1, y2 });
      add(group, SVG, "text", { x: x + padding, y, class: "note" }).textContent =
        shorten(text, left + width - x);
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
    const scale = width / size;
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

  /**
   * Case matters only if the text has a capital. A name such as "operator[](int" is no regular
   * expression, so text that is found as it stands matches too.
   * @param {string} text
   * @returns {(name: string) => boolean}
   */
  function matcher(text) {
    const anyCase = text === text.toLowerCase();
    const holds = (/** @type {string} */ name) =>
      (anyCase ? name.toLowerCase() : name).includes(text);
    try {
      const pattern = new RegExp(text, anyCase ? "i" : "");
      return (name) => holds(name) || pattern.test(name);
    } catch {
      return holds;
    }
  }

  function search() {
    const matches = query.value ? matcher(query.value) : () => false;
    const periods = wholes.map(() => 0);
    let countedDepth = Infinity; // a sample counts once, however many of its frames match
    for (const frame of frames) {
      const isMatch = frame.isSearchable && matches(frame.name);
      frame.group.classList.toggle("match", isMatch);
      if (frame.depth > countedDepth) continue;
      countedDepth = isMatch ? frame.depth : Infinity;
      if (isMatch) periods[frame.side] += frame.period;
    }
    const shares = wholes.map((whole, side) => (100 * periods[side] / (whole || 1)).toFixed(2));
    const bound = setting("pruned") ? "at least " : "";
    canvas.classList.toggle("searched", Boolean(query.value));
    matched.textContent = query.value && `Matched: ${bound}${shares.reverse().join("% → ")}%`;
  }

  /** @param {MouseEvent} event */
  function showTooltip(event) {
    const frame = frameAt(event);
    tooltip.hidden = !frame;
    if (!frame) return;
    tooltip.replaceChildren();
    add(tooltip, HTML, "b", {}).textContent = frame.name;
    tooltip.append(frame.details.slice(frame.name.length));
    const page = root.getBoundingClientRect();
    const { offsetWidth, offsetHeight } = tooltip;
    const x = Math.min(event.clientX + 12, Math.min(page.right, innerWidth) - offsetWidth - left);
    const fitsBelow = event.clientY + 18 + offsetHeight < Math.min(page.bottom, innerHeight);
    const y = event.clientY + (fitsBelow ? 18 : -offsetHeight - 8);
    tooltip.style.left = `${Math.max(0, x - page.left)}px`;
    tooltip.style.top = `${Math.max(0, y - page.top)}px`;
  }

  /** @param {KeyboardEvent} event */
  function pressKey(event) {
    const wantsSearch = event.ctrlKey || event.metaKey ? event.key === "f"
      : event.key === "/" && event.target !== query;
    if (wantsSearch) {
      event.preventDefault();
      query.focus();
      query.select();
    } else if (event.key === "Escape" && query.value) {
      query.value = "";
      search();
    } else if (event.key === "Escape") {
      zoomOut();
    }
  }

  canvas.addEventListener("click", (event) => {
    const frame = frameAt(event);
    if (frame) zoom(wholes.map((_, side) => counterpart(frame, side)));
  });
  root.addEventListener("mousemove", showTooltip);
  root.addEventListener("mouseleave", () => { tooltip.hidden = true; });
  reset.addEventListener("click", zoomOut);
  query.addEventListener("input", search);
  addEventListener("keydown", pressKey);
  addEventListener("scroll", () => header.setAttribute("y", String(scrollY)));
  // The top of a tall graph is a few thin spikes, so start at its root.
  if (window === top) frames[0].rect.scrollIntoView({ block: "center" });
})();
