// The tabs with a row for each symbol, source file or DSO.

/**
 * @typedef {Column<number>} TableColumn
 * @typedef {"self" | "children" | "innermost" | "samples"} Cost
 */

class TableView {
  /**
   * @param {Weights} weights
   * @param {Key} key
   * @param {string} title of the key's column
   * @param {App} [app] given if the rows are routines, which lead to other tabs
   */
  constructor(weights, key, title, app) {
    this.links = app?.links;
    this.weights = weights;
    this.key = key;
    this.costs = emptyTally(0);
    this.baseCosts = emptyTally(key.names.length);
    /** @type {number[]} */
    this.shown = [];
    this.grid = new Grid(
      [...this.costColumns(Boolean(app)), ...this.nameColumns(title, Boolean(app))],
      {
        resort: () => this.draw(),
        activate: app && ((row) => app.showCallers(key.names[row])),
        annotate: (row) => app?.links.open(row),
      });
    this.element = this.grid.element;
  }

  /**
   * @param {boolean} ofRoutines
   * @returns {TableColumn[]}
   */
  costColumns(ofRoutines) {
    /** @type {(title: string, cost: Cost, help: string) => TableColumn[]} */
    const share = (title, cost, help) => shareColumns(this.weights, { title, help },
      (/** @type {number} */ row) => this.costs[cost][row], (row) => this.baseCosts[cost][row]);
    /** @type {(title: string, cost: Cost, help: string) => TableColumn} */
    const count = (title, cost, help) => ({
      title, help, style: "count",
      value: (row) => this.costs[cost][row],
      cell: (row) => [countText(this.costs[cost][row])],
    });
    const { routines } = this.weights.profile;
    const hasInlines = ofRoutines && routines.some(({ kind }) => kind === "inlined");
    return [
      ...share("Self", "self", "Spent here, or in code that was inlined here"),
      ...share("Children", "children", "Spent here, or in anything called from here"),
      ...hasInlines ? share("Innermost", "innermost", "Self, with inlined functions apart") : [],
      count("Samples", "samples", "The samples that make up Self"),
      ...this.weights.base ? [] : [count("Period", "self", "The events that make up Self")],
    ];
  }

  /**
   * @param {string} title
   * @param {boolean} ofRoutines
   * @returns {TableColumn[]}
   */
  nameColumns(title, ofRoutines) {
    const { names } = this.key;
    const { routines } = this.weights.profile;
    /** @type {TableColumn} */
    const name = {
      title, help: "", style: "main",
      value: (row) => names[row],
      cell: (row) => [
        ...ofRoutines ? routineLabel(routines[row]) : [clippedText("name", names[row])],
        ...presenceBadge(this.weights, this.costs.children[row], this.baseCosts.children[row]),
        ...this.links?.badge(row) ?? [],
      ],
    };
    if (!ofRoutines) return [name];
    return [name, ...originColumns((/** @type {number} */ row) => routines[row])];
  }

  /** @param {boolean[] | null} found */
  update(found) {
    this.costs = tally(this.weights, this.key);
    if (this.weights.base) this.baseCosts = tally(this.weights.base, this.key);
    const [children, before] = [this.costs.children, this.baseCosts.children];
    const rows = [...new Set([...this.costs.rows, ...this.baseCosts.rows])];
    this.shown = rows.filter((row) => !found || found[row]);
    // This breaks ties in any other order.
    this.shown.sort((a, b) => children[b] - children[a] || before[b] - before[a]);
  }

  draw() {
    this.grid.setRows(this.grid.sorted(this.shown));
  }
}
