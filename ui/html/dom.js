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
 * @param {(event: MouseEvent) => void} action
 */
function link(className, label, action) {
  const made = element("a", className, label);
  made.setAttribute("role", "link");
  made.addEventListener("click", (event) => {
    event.stopPropagation();
    action(event);
  });
  return made;
}

/**
 * Sets the attributes that have a value.
 * @template {Element} Target
 * @param {Target} target
 * @param {Record<string, string | number | boolean | undefined>} attributes
 */
function described(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== "") target.setAttribute(name, String(value));
  }
  return target;
}

/** @param {Element | null} target */
function isInSight(target) {
  return Boolean(target?.getClientRects().length);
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

/**
 * Shortens the names that do not fit, but so that different ones still differ.
 * @param {Element[]} spans of a fixed-width font, made by clippedText()
 */
function fitNames(spans) {
  const cut = spans.filter((span) => span.scrollWidth > span.clientWidth).map((span) => {
    const name = span.textContent ?? "";
    const room = name.length * span.clientWidth / span.scrollWidth;
    const columns = Math.max(Math.floor(room - 0.2), 4);
    return { span, name, columns, brief: shortenName(name, columns) };
  });
  for (const { span, name, columns, brief } of cut) {
    const alike = cut.filter((other) => other.brief === brief && other.name !== name);
    span.textContent = alike.length ? shortenApart(name, alike.map((other) => other.name), columns)
      : fitName(name, columns);
  }
}

/**
 * Says at the foot of the page, and to a screen reader, what a tooltip would.
 * @param {(Node | string)[]} parts
 */
function tell(...parts) {
  const told = element("span", "", ...parts.flatMap((part, i) => i ? [" · ", part] : [part]));
  const foot = byId("told");
  if (told.textContent !== foot.textContent) foot.replaceChildren(...told.childNodes);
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
 * Marks where the keys are, in two colours so that it shows on any.
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {number} height
 */
function drawCursor(context, x, y, width, height) {
  context.globalAlpha = 1;
  for (const [colour, lineWidth] of Object.entries({ page: 4, ink: 2 })) {
    context.strokeStyle = themeValue(colour);
    context.lineWidth = lineWidth;
    context.strokeRect(Math.round(x), y, Math.max(Math.round(width) - 1, 2), height - 1);
  }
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
