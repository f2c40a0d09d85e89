// The gate's verdict, from the phrases that verdict.c wrote.

/**
 * @typedef {{before?: string, after?: string}} Costs
 *
 * @typedef {object} Finding Changes are fractions, and null if they are not finite.
 * @property {string} name
 * @property {string} event
 * @property {string} symbol
 * @property {"" | "regressed" | "improved"} outcome
 * @property {string} summary
 * @property {string} [remark]
 * @property {number | null} low
 * @property {number | null} change
 * @property {number | null} high
 * @property {Costs & {names: string[], isCut: boolean}} path
 * @property {(Costs & {name: string})[]} lines
 * @property {boolean} haveLinesMoved
 *
 * @typedef {object} JudgedEvent
 * @property {string} title
 * @property {string} machine
 * @property {Finding[]} rows
 * @property {{glob: string, isExceeded: boolean, summary: string}[]} budgets
 * @property {{name: string, growth: string}[]} limits
 *
 * @typedef {object} Verdict
 * @property {string} headline
 * @property {string} [terms]
 * @property {number} threshold
 * @property {string} limitsTitle
 * @property {string[]} caveats
 * @property {JudgedEvent[]} events
 */

/** @param {string} name */
function codeName(name) {
  return Object.assign(element("code", "", shortenName(name, 100)), { title: name });
}

/** @param {Costs} costs */
function costsText({ before, after }) {
  return [before, after].filter(Boolean).join(" → ");
}

/**
 * The interval as a bar, on an axis that marks no change and the threshold.
 * @param {Finding} finding
 * @param {number} threshold
 */
function intervalBar({ low, change, high }, threshold) {
  if (low === null || change === null || high === null) return "";
  const [least, most] = [Math.min(low, 0), Math.max(high, threshold)];
  const bar = element("div", "interval", element("i", "range"), element("i", "estimate"),
    element("span", "nought", "0"), element("span", "threshold", "threshold"));
  for (const [name, value] of Object.entries({ low, change, high, nought: 0, threshold })) {
    bar.style.setProperty(`--${name}`, `${100 * (value - least) / (most - least || 1)}%`);
  }
  return described(bar, { "aria-hidden": true });
}

class VerdictView {
  /**
   * @param {Verdict} verdict
   * @param {App | null} app which a page without samples lacks
   */
  constructor(verdict, app) {
    this.verdict = verdict;
    this.app = app;
    const rows = verdict.events.flatMap((event) => event.rows);
    const budgets = verdict.events.flatMap((event) => event.budgets);
    /** @param {Finding["outcome"]} outcome */
    const cards = (outcome) =>
      rows.filter((row) => row.outcome === outcome).map((row) => this.card(row));
    this.element = element("div", "verdict",
      element("h2", document.documentElement.dataset.verdict ?? "", verdict.headline),
      ...verdict.caveats.map((caveat) => element("p", "caveat", caveat)),
      ...cards("regressed"),
      ...budgets.map(({ glob, isExceeded, summary }) => element("section",
        isExceeded ? "regressed" : "",
        element("h3", "", isExceeded ? "Budget exceeded: " : "In budget: ", codeName(glob)),
        element("p", "", summary))),
      ...cards("improved"), ...cards(""),
      ...verdict.events.flatMap((event) => this.terms(event)),
      element("p", "", verdict.terms ?? ""));
    described(this.element, { tabindex: 0, role: "region", "aria-label": "Verdict" });
  }

  /** @param {Finding} finding */
  card(finding) {
    const { name, event, symbol, outcome, summary, remark, path, lines } = finding;
    const title = { regressed: "Regressed: ", improved: "Improved: ", "": "" }[outcome];
    const card = element("section", outcome,
      element("h3", "", title, codeName(name), element("small", "", ` in ${event}`)),
      element("p", "", [summary, remark].filter(Boolean).join("; ")),
      intervalBar(finding, this.verdict.threshold));
    if (symbol && !name.startsWith(symbol)) {
      card.append(element("p", "", "The function that changed most: ", codeName(symbol)));
    }
    if (path.names.length) {
      card.append(element("h4", "", `Path: ${costsText(path)}`), element("ol", "path",
        ...[...path.isCut ? ["…"] : [], ...path.names].map((own) =>
          element("li", "", codeName(own)))));
    }
    if (lines.length) {
      const heading = finding.haveLinesMoved ? "The heaviest lines (they have moved)" : "Lines";
      card.append(element("h4", "", heading), element("ul", "lines",
        ...lines.map((line) => element("li", "", codeName(line.name), ` ${costsText(line)}`))));
    }
    const { app } = this;
    if (app?.keys.symbol.names.includes(symbol)) {
      card.append(element("div", "toolbar",
        button("in-flame", "Show in the flame graph",
          () => app.open("flame", { event, zoom: "", search: `"${symbol}"` })),
        button("callers", "Callers", () => app.open("bottom-up", { event, root: symbol }))));
    }
    return card;
  }

  /** @param {JudgedEvent} event */
  terms({ title, machine, limits }) {
    const items = limits.map(({ name, growth }) => element("li", "", codeName(name), ` ${growth}`));
    return [
      element("h3", "", title), element("p", "", machine),
      ...items.length ? [element("p", "", `${this.verdict.limitsTitle}:`),
        element("ul", "", ...items)] : [],
    ];
  }

  focus() {
    this.element.focus();
  }

  update() {}

  draw() {}
}
