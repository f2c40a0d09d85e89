// Making elements and text. Strings only ever become text nodes, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {string} label
 * @param {() => void} action
 */
function button(className, label, action) {
  const made = element("button", className, label);
  made.addEventListener("click", action);
  return made;
}

/**
 * A link within a row, whose click is not the row's.
 * @param {string} className
 * @param {string} label
 * @param {() => void} action
 */
function link(className, label, action) {
  const made = element("a", className, label);
  made.setAttribute("role", "link");
  made.addEventListener("click", (event) => {
    event.stopPropagation();
    action();
  });
  return made;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} number */
function countText(number) {
  return number.toFixed().replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} number
 * @param {string} noun
 */
function counted(number, noun) {
  return `${countText(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} share from 0 to 1 */
function percentText(share) {
  const percent = share * 100;
  // printf rounds an exact tie to even, and toFixed() upwards. Only odd eighths are exact ties.
  const roundsDown = percent % 0.5 === 0.125;
  return `${(roundsDown ? percent - 0.001 : percent).toFixed(2)}%`;
}

/**
 * Text that may not fit its cell, and so is its own tooltip too.
 * @param {string} className
 * @param {string} text
 */
function clippedText(className, text) {
  const span = element("span", className, text);
  span.title = text;
  return span;
}

/** @param {Routine} routine */
function routineLabel({ name, kind }) {
  const label = clippedText("name", name);
  return kind === "user" ? [label] : [label, element("span", `badge ${kind}`, kind)];
}

/** The value of a custom property, for drawing on a canvas. @param {string} name */
function themeValue(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Hue, saturation and lightness. @param {string} name */
function themeNumbers(name) {
  return themeValue(name).split(" ").map(parseFloat);
}

/**
 * Clears a canvas and fits it to its box, so that it is drawn on in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
function freshContext(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `12px ${themeValue("sans")}`;
  context.textBaseline = "middle";
  return context;
}

/**
 * @param {MouseEvent} pointer
 * @param {(Node | string)[]} lines
 */
function showTooltip(pointer, ...lines) {
  const tooltip = byId("tooltip");
  tooltip.replaceChildren(...lines.map((line) => element("div", "", line)));
  tooltip.hidden = false;
  const left = Math.min(pointer.clientX + 14, innerWidth - tooltip.offsetWidth - 8);
  const below = pointer.clientY + 18;
  const fits = below + tooltip.offsetHeight < innerHeight;
  const top = fits ? below : pointer.clientY - tooltip.offsetHeight - 10;
  tooltip.style.transform = `translate(${Math.max(left, 0)}px, ${Math.max(top, 0)}px)`;
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}
