// The top-down and bottom-up tabs.

/** @typedef {Column<Branch>} TreeColumn */

class TreeView {
  /**
   * @param {App} app
   * @param {(weights: Weights, found: boolean[] | null) => Branch} plant
   * @param {boolean} opensHotPath at first
   */
  constructor(app, plant, opensHotPath) {
    const { weights, links } = app;
    this.app = app;
    this.links = links;
    this.weights = weights;
    this.plant = plant;
    this.opensHotPath = opensHotPath;
    /** @type {Branch | null} */
    this.root = null;
    /** @type {Set<Branch>} */
    this.opened = new Set();
    /** @type {Grid<Branch>} */
    this.grid = new Grid("Call tree", this.columns(), {
      resort: (sort) => app.change({ sort }),
      select: (branch) => app.note({ row: branch.path }),
      activate: (branch) => this.toggle(branch),
      annotate: (branch) => links.open(branch.routine, branch.example.node),
      menu: (branch, point) => app.menu.open(point, branch.routine, branch.example.node),
      placeOf: (branch) => ({
        level: branch.depth, isOpen: branch.children.length ? this.opened.has(branch) : undefined,
      }),
    });
    this.element = this.grid.element;
    this.element.addEventListener("keydown", (event) => this.onKey(event));
  }

  /** @returns {TreeColumn[]} */
  columns() {
    const { weights } = this;
    const routineOf = (/** @type {Branch} */ branch) => weights.profile.routines[branch.routine];
    return [
      ...shareColumns(weights, { title: "Total", help: "Spent on this path" },
        (/** @type {Branch} */ branch) => branch.period, (branch) => branch.base.period),
      ...shareColumns(weights,
        { title: "Self", help: "The part of Total spent in this very frame", spare: 1 },
        (/** @type {Branch} */ branch) => branch.self, (branch) => branch.base.self),
      {
        title: "Samples", help: "The samples that make up Total", style: "count", spare: 7,
        value: (branch) => branch.samples,
        cell: (branch) => [countText(branch.samples)],
      },
      {
        title: "Function", help: "", style: "main",
        value: (branch) => routineOf(branch).name,
        cell: (branch) => [
          this.twisty(branch), ...routineLabel(routineOf(branch)),
          ...presenceBadge(weights, branch.period, branch.base.period),
          ...this.links.badge(branch.routine, branch.example.node),
        ],
      },
      ...originColumns(routineOf),
    ];
  }

  /** @param {Branch} branch */
  twisty(branch) {
    const state = !branch.children.length ? "leaf" : this.opened.has(branch) ? "open" : "closed";
    return element("span", `twisty ${state}`);
  }

  /** Opens `branch`, and goes on while one child has most of the cost. @param {Branch} branch */
  open(branch) {
    for (let at = branch; at.children.length; at = at.children[0]) {
      this.opened.add(at);
      if (at.children[0].period * 2 <= at.period) break;
    }
  }

  /** @param {Branch} branch */
  toggle(branch) {
    if (!this.opened.delete(branch)) this.open(branch);
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { grid } = this;
    const branch = grid.rows[grid.cursor];
    if (event.target !== grid.element || event.altKey) return;
    if (!branch || (event.key !== "ArrowLeft" && event.key !== "ArrowRight")) return;
    event.preventDefault();
    if (this.opened.has(branch) === (event.key === "ArrowLeft")) this.toggle(branch);
    else if (event.key === "ArrowRight") grid.moveTo(grid.cursor + 1);
    else if (branch.parent?.parent) grid.moveTo(grid.rows.indexOf(branch.parent));
  }

  /** @param {boolean[] | null} found */
  update(found) {
    const { state, keys } = this.app;
    const root = this.plant(this.weights,
      found ?? (state.root ? keys.symbol.names.map((name) => name === state.root) : null));
    const wasOpened = this.opened;
    this.opened = new Set();
    // What was open stays open, if it is still there.
    const pairs = this.root ? [[this.root, root]] : [];
    for (const [before, now] of pairs) {
      for (const child of before.children.filter((branch) => wasOpened.has(branch))) {
        const same = now.child(child.routine);
        if (!same) continue;
        this.opened.add(same);
        pairs.push([child, same]);
      }
    }
    this.root = root;
    const wantsPath = this.opensHotPath || root.children.length === 1;
    if (wantsPath && !this.opened.size && root.children.length) this.open(root.children[0]);
    for (let at = root.follow(state.row).parent; at?.parent; at = at.parent) this.opened.add(at);
  }

  draw() {
    const { sort, row } = this.app.state;
    const rows = [];
    this.grid.setOrder(sort);
    const pending = this.grid.sorted(this.root?.children ?? []).reverse();
    for (let branch; (branch = pending.pop());) {
      rows.push(branch);
      if (!this.opened.has(branch)) continue;
      for (const child of this.grid.sorted(branch.children).reverse()) pending.push(child);
    }
    this.grid.setRows(rows);
    this.grid.reveal(this.root ? rows.indexOf(this.root.follow(row)) : -1);
  }

  focus() {
    this.grid.focus();
  }
}
