// What can be done with the function of a row or a frame.

class RowMenu {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.element = byId("menu");
    /** @type {HTMLElement | null} what had the focus */
    this.opener = null;
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    addEventListener("pointerdown", ({ target }) => {
      if (!this.element.contains(/** @type {Node} */ (target))) this.close();
    });
  }

  /**
   * @param {number} routine
   * @param {number} node that stands for it, or 0 for any
   * @returns {Record<string, () => void>}
   */
  actions(routine, node) {
    const { app } = this;
    const { name } = app.profile.routines[routine];
    const { ignore, hide } = app.state;
    return {
      "Focus on stacks that have it": () => app.change({ focus: name }),
      "Ignore stacks that have it": () => app.change({ ignore: [...ignore, name] }),
      "Hide it from the stacks": () => app.change({ hide: [...hide, name] }),
      Callers: () => app.open("bottom-up", { root: name }),
      Callees: () => app.open("top-down", { root: name }),
      "Source and assembly": () => app.links.open(routine, node),
      "Copy its name": () => copyText(name).then(tell),
    };
  }

  /**
   * @param {{x: number, y: number}} point in the window
   * @param {number} routine
   * @param {number} node
   */
  open({ x, y }, routine, node = 0) {
    const menu = this.element;
    const items = Object.entries(this.actions(routine, node)).map(([label, action]) =>
      described(button("", label, () => {
        this.close();
        action();
      }), { role: "menuitem", tabindex: -1 }));
    this.opener = /** @type {HTMLElement} */ (document.activeElement);
    hideTooltip();
    menu.replaceChildren(...items);
    menu.setAttribute("aria-label", this.app.profile.routines[routine].name);
    menu.hidden = false;
    menu.style.left = `${Math.max(Math.min(x, innerWidth - menu.offsetWidth - 4), 0)}px`;
    menu.style.top = `${Math.max(Math.min(y, innerHeight - menu.offsetHeight - 4), 0)}px`;
    items[0].focus();
  }

  close() {
    if (this.element.hidden) return;
    this.opener?.focus();
    this.element.hidden = true;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const items = [...this.element.querySelectorAll("button")];
    const now = items.findIndex((item) => item === event.target);
    const next = { ArrowDown: now + 1, ArrowUp: now - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined) items.at(next % items.length)?.focus();
    else if (event.key === "Escape" || event.key === "Tab") this.close();
    else return;
    event.preventDefault();
  }
}

/** @param {KeyboardEvent} event */
function asksForMenu({ key, shiftKey }) {
  return key === "m" || key === "ContextMenu" || (key === "F10" && shiftKey);
}
