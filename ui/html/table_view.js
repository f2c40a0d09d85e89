// The tabs with a row for each symbol, source file or DSO.

/**
 * @typedef {Column<number>} TableColumn
 * @typedef {"self" | "children" | "innermost" | "samples"} Cost
 */

class TableView {
  /**
   * @param {App} app
   * @param {Key} key
   * @param {string} title of the key's column
   */
  constructor(app, key, title) {
    const ofRoutines = key === app.keys.symbol;
    this.app = app;
    this.links = ofRoutines ? app.links : undefined;
    this.weights = app.weights;
    this.key = key;
    this.costs = emptyTally(0);
    this.baseCosts = emptyTally(key.names.length);
    /** @type {number[]} */
    this.shown = [];
    /** @type {(row: number) => string} */
    this.tagOf = (row) =>
      ofRoutines ? routineTag(app.profile.routines[row]) : tagOf(key.names[row]);
    /** @type {Grid<number>} */
    this.grid = new Grid(`${title}s`,
      [...this.costColumns(ofRoutines), ...this.nameColumns(title, ofRoutines)], {
        resort: (sort) => app.change({ sort, row: "" }),
        select: (row) => app.note({ row: this.tagOf(row) }),
        ...ofRoutines && {
          activate: (row) => app.open("bottom-up", { root: key.names[row] }),
          annotate: (row) => app.links.open(row),
          menu: (row, point) => app.menu.open(point, row),
        },
      });
    this.element = this.grid.element;
  }

  /**
   * @param {boolean} ofRoutines
   * @returns {TableColumn[]}
   */
  costColumns(ofRoutines) {
    /** @type {(title: string, cost: Cost, help: string, spare: number) => TableColumn[]} */
    const share = (title, cost, help, spare) => shareColumns(this.weights, { title, help, spare },
      (/** @type {number} */ row) => this.costs[cost][row], (row) => this.baseCosts[cost][row]);
    /** @type {(title: string, cost: Cost, help: string, spare: number) => TableColumn} */
    const count = (title, cost, help, spare) => ({
      title, help, spare, style: "count",
      value: (row) => this.costs[cost][row],
      cell: (row) => [countText(this.costs[cost][row])],
    });
    const { routines } = this.weights.profile;
    const hasInlines = ofRoutines && routines.some(({ kind }) => kind === "inlined");
    return [
      ...share("Self", "self", "Spent here, or in code that was inlined here", 0),
      ...share("Children", "children", "Spent here, or in anything called from here", 1),
      ...hasInlines ? share("Innermost", "innermost", "Self, with inlined calls apart", 5) : [],
      count("Samples", "samples", "The samples that make up Self", 7),
      ...this.weights.base ? [] : [count("Period", "self", "The events that make up Self", 9)],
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
    const { grid, app: { state } } = this;
    grid.setOrder(state.sort);
    grid.setRows(grid.sorted(this.shown));
    grid.reveal(state.row ? grid.rows.findIndex((row) => this.tagOf(row) === state.row) : -1);
  }

  focus() {
    this.grid.focus();
  }
}
