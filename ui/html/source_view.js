// The tab with a list of the hottest functions, and the code of one.

const HOT_LINE_COUNT = 5;

class SourceView {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.links = app.links;
    this.self = this.total = new Float64Array();
    this.routine = -1;
    /** @type {CodePanes | null} */
    this.panes = null;
    const { weights, profile } = app;
    /** @type {Grid<number>} */
    this.list = new Grid("Functions", [
      {
        ...fixedColumn("Total", "share", (row) => shareCell(weights.share(this.total[row]))),
        spare: 1,
      },
      fixedColumn("Self", "share", (routine) => shareCell(weights.share(this.self[routine]))),
      {
        ...fixedColumn("Function", "main", (routine) => routineLabel(profile.routines[routine])),
        value: (routine) => profile.routines[routine].name,
      },
    ], {
      select: (routine) => this.show(routine),
      enter: () => this.focus(),
      menu: (routine, point) => app.menu.open(point, routine),
      classOf: (routine) => this.links.listings.has(routine) ? "" : "context",
    });
    this.list.element.classList.add("functions");
    this.list.element.hidden = Boolean(profile.absence);
    this.detail = element("div", "detail");
    this.element = element("div", "code-view", this.list.element, this.detail);
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    this.element.addEventListener("click", () => this.record());
  }

  get isInterleaved() {
    const { layout } = this.app.state;
    return layout ? layout === "interleaved" : innerWidth < 1200;
  }

  /** @param {KeyboardEvent} event */
  onKey({ key, ctrlKey, metaKey, altKey }) {
    if (ctrlKey || metaKey || altKey) return;
    if (key === "n" || key === "p") this.panes?.chooseNextHottest(key === "n" ? 1 : -1);
    else if (key === "s") this.switchLayout();
    this.record();
  }

  /** The address of the chosen instruction. */
  get at() {
    return this.panes?.chosen && this.panes.listing.addressOf(this.panes.chosen);
  }

  /** Makes the state name what is shown. */
  record() {
    if (this.routine < 0 || !this.element.isConnected) return;
    this.app.note(this.links.place(this.routine, this.at));
  }

  focus() {
    (this.panes?.code ?? this.list).focus();
  }

  switchLayout() {
    this.app.change({ layout: this.isInterleaved ? "beside" : "interleaved" }, false);
  }

  /** @param {boolean[] | null} found */
  update(found) {
    const { listings, gaps } = this.links;
    const { function: name, id, at } = this.app.state;
    const isExact = id && this.app.profile.routines[Number(id)]?.name === name;
    const wanted = isExact ? Number(id) : name ? this.links.find(name, at) : -1;
    const { self, children } = tally(this.app.weights, this.app.keys.symbol);
    const rows = [...listings.keys(), ...gaps.keys()]
      .filter((routine) => (listings.has(routine) ? children : self)[routine])
      .filter((routine) => !found || found[routine])
      .sort((a, b) => self[b] - self[a] || children[b] - children[a]);
    this.self = self;
    this.total = children;
    this.list.setRows(rows);
    if ((name && (!found || found[wanted])) || !rows.length) this.show(wanted, at);
    else this.show(rows.find((routine) => listings.has(routine)) ?? rows[0]);
    this.record();
  }

  /**
   * @param {number} routine or -1
   * @param {string} at the address of the instruction to choose, if not the hottest
   */
  show(routine, at = "") {
    const packed = this.links.listings.get(routine);
    this.routine = routine;
    this.list.reveal(this.list.rows.indexOf(routine));
    if (!packed) {
      this.panes = null;
      this.detail.replaceChildren(
        this.toolbar(), element("p", "excuse", this.links.excuse(routine)));
      return;
    }
    const last = this.panes?.listing;
    const listing = packed === last?.packed ? last : new Listing(packed);
    listing.weigh(this.app.filter.event);
    const isInterleaved = this.isInterleaved || !listing.hasText;
    const panes = new CodePanes(listing, isInterleaved, (from) => this.wayOut(listing, from));
    this.panes = panes;
    this.detail.replaceChildren(
      this.toolbar(), this.notes(listing), this.hotLines(panes), panes.element);
    fitNames([...this.detail.querySelectorAll(".toolbar .name")]);
    panes.choose(listing.instructionAt(offsetIn(packed, at)) ?? hottestOf(listing.instructions));
  }

  toolbar() {
    const routine = this.app.profile.routines[this.routine];
    if (!routine) return "";
    const listing = this.panes?.listing;
    const facts = [routine.dso, ...listing ? [counted(listing.samples, "sample")] : []];
    if (listing?.hasCalls) facts.push(`${counted(listing.totalSamples, "sample")} with callees`);
    const layout = button("layout", "Interleave", () => this.switchLayout());
    layout.title = "Put the source between the instructions (key: s)";
    layout.setAttribute("aria-pressed", String(this.isInterleaved));
    layout.hidden = !listing?.hasText;
    return element("div", "toolbar", ...routineLabel(routine),
      element("small", "", facts.join(" · ")), layout,
      button("callers", "Callers", () => this.app.open("bottom-up", { root: routine.name })));
  }

  /** @param {Listing} listing */
  notes({ packed, lines, totalSamples }) {
    const notes = [
      ...packed.notes,
      lines.length ? "" : "no source, as the binary has no line information; see 'perfsift info'",
      totalSamples ? "" : "no samples of this event",
      this.app.isNarrowed ? "lines and instructions count all threads, times and stacks" : "",
    ].filter(Boolean);
    return element("div", "notes", ...notes.map((note) => element("span", "caveat", note)));
  }

  /** @param {CodePanes} panes */
  hotLines(panes) {
    const { lines, instructions, samples, totalSamples } = panes.listing;
    // A function that mostly calls is told by its own lines, with all that they lead to.
    const mostlyCalls = totalSamples > 2 * samples;
    const outermost = new Set(instructions.map(({ place }) => placeChain(place)[0]?.line));
    /** @param {SourceLine} line */
    const heat = (line) => !mostlyCalls ? line.share : outermost.has(line) ? line.total : 0;
    const hot = lines.filter(heat).sort((a, b) => heat(b) - heat(a));
    const list = element("div", "hot-lines", ...hot.slice(0, HOT_LINE_COUNT).map((line) => {
      const own = line.instructions.filter(({ place }) => mostlyCalls || place?.line === line);
      const made = button("", "", () => panes.choose(hottestOf(own)));
      made.append(element("span", "heat", ...heatCell(heat(line))),
        element("span", "position", linePosition(line)), element("span", "name", line.text.trim()));
      return made;
    }));
    list.setAttribute("role", "group");
    list.setAttribute("aria-label", "Hottest lines");
    return list;
  }

  /**
   * What goes to the function that an instruction names, if the page has its code.
   * @param {Listing} listing
   * @param {Instruction} instruction
   */
  wayOut({ packed }, { target = 0, targetName = "" }) {
    const name = targetName.replace(/(@plt)?(\+0x[\da-f]+)?$/, "");
    const at = addressIn(packed, target);
    const routine = this.links.find(name, at);
    const callee = this.links.listings.get(routine);
    if (!callee) return undefined;
    const isStub = targetName.includes("@plt");
    const offset = offsetIn(callee, at);
    // A static function elsewhere may have the same name.
    if (!isStub && !callee.instructions.some(([own]) => own === offset)) return undefined;
    return () => {
      this.record();
      this.links.go(this.links.place(routine, isStub || !offset ? "" : at));
    };
  }

  draw() {
    this.list.setRows(this.list.rows);
    this.panes?.draw();
  }
}
