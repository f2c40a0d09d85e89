// Draws the page from its state. A control changes the state, and nothing else.

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(found: boolean[] | null) => void} update after a change of state
 * @property {() => void} draw after that, or a change of size or theme
 * @property {() => void} focus
 *
 * @typedef {object} Tab
 * @property {string} id as in the page's address
 * @property {string} title
 * @property {keyof Keys} key whose names are searched
 * @property {(app: App) => View} make
 */

/** @type {Tab[]} */
const TABS = [
  { id: "flame", title: "Flame graph", key: "symbol", make: (app) => new FlameView(app) },
  {
    id: "top-down", title: "Top down", key: "symbol",
    make: (app) => new TreeView(app, topDown, true),
  },
  {
    id: "bottom-up", title: "Bottom up", key: "symbol",
    make: (app) => new TreeView(app, bottomUp, false),
  },
  {
    id: "symbol", title: "Symbols", key: "symbol",
    make: (app) => new TableView(app, app.keys.symbol, "Symbol"),
  },
  {
    id: "srcfile", title: "Source files", key: "srcfile",
    make: (app) => new TableView(app, app.keys.srcfile, "Source file"),
  },
  {
    id: "dso", title: "Shared objects", key: "dso",
    make: (app) => new TableView(app, app.keys.dso, "Shared object"),
  },
  { id: "source", title: "Source and assembly", key: "symbol", make: (app) => new SourceView(app) },
];
const TREE_TABS = ["top-down", "bottom-up"];

/**
 * @param {Profile} profile
 * @returns {Tab[]}
 */
function tabsOf({ verdict }) {
  if (!verdict) return TABS;
  const make = (/** @type {App} */ app) => new VerdictView(verdict, app);
  return [
    { id: "verdict", title: "Verdict", key: "symbol", make },
    ...TABS.filter(({ id }) => id !== "source"),
  ];
}

class App {
  /** @param {Profile} profile which has samples */
  constructor(profile) {
    this.profile = profile;
    this.history = new StateHistory(() => this.render());
    this.tabs = tabsOf(profile);
    this.keys = makeKeys(profile);
    this.weights = new Weights(profile, profile.baseTitle ? new Weights(profile) : null);
    /** @type {Filter} */
    this.filter = { event: -1, strands: null, span: null, isRelative: false };
    /** @type {State | null} as last drawn */
    this.drawn = null;
    /** @type {Map<Tab, View>} made when first shown */
    this.views = new Map();
    this.links = new CodeLinks(profile, (place) => this.open("source", place));
    this.menu = new RowMenu(this);
    this.heatMap = new HeatMap(profile, (span, isStep) =>
      this.change({ time: timeOfSpan(profile, span) }, isStep));
    this.threadMenu = new ThreadMenu(this);
    this.timeFields = new TimeFields(this);
    this.eventMenu = /** @type {HTMLSelectElement} */ (byId("event"));
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
  }

  get state() {
    return this.history.state;
  }

  get tab() {
    const { hasStacks } = this.profile.events.find(({ samples }) => samples) ?? {};
    const wanted = this.state.tab || (hasStacks || this.profile.verdict ? "" : "symbol");
    return this.tabs.find(({ id }) => id === wanted) ?? this.tabs[0];
  }

  get isNarrowed() {
    const { focus, ignore, hide } = this.state;
    return Boolean(this.filter.strands || this.filter.span || focus || ignore[0] || hide[0]);
  }

  /**
   * @param {Partial<State>} changes
   * @param {boolean} isStep whether Back is to undo it
   */
  change(changes, isStep = true) {
    this.history.write({ tab: this.tab.id, ...changes }, isStep);
    this.render();
  }

  /** Records what a view shows already, such as its chosen row. @param {Partial<State>} changes */
  note(changes) {
    this.history.write({ tab: this.tab.id, ...changes }, false);
  }

  /**
   * @param {string} tab
   * @param {Partial<State>} changes
   */
  open(tab, changes = {}) {
    const root = TREE_TABS.includes(tab) ? this.state.root : "";
    this.change({ ...LEAVING_TAB, root, tab, ...changes });
  }

  start() {
    const { events, baseTitle, sliceCount, command } = this.profile;
    events.forEach(({ name, samples }, i) => {
      const isOffered = baseTitle ? i % 2 && (samples || events[i - 1].samples) : samples;
      // Two events may have one name.
      const isTaken = [...this.eventMenu.options].some(({ text }) => text === name);
      if (isOffered) this.eventMenu.add(new Option(isTaken ? `${name} #${i}` : name, String(i)));
    });
    this.eventMenu.disabled = this.eventMenu.length < 2;
    byId("timeline").hidden = !sliceCount;
    byId("command").hidden = !command;
    byId("command").addEventListener("click", () => command && showCommandLine(this, command));
    byId("tabs").append(...this.tabs.map((tab) =>
      described(button("", tab.title, () => tab === this.tab || this.open(tab.id)),
        { id: `tab-${tab.id}`, role: "tab", "aria-controls": "view" })));
    this.listen();
    this.render();
  }

  listen() {
    const { eventMenu, search } = this;
    eventMenu.addEventListener("change", () => {
      const { single } = threadChoices(this.profile, Number(eventMenu.value));
      const isKept = single.some(({ strands }) => strands.some((i) => this.filter.strands?.[i]));
      const event = eventMenu.selectedOptions[0].text;
      this.change(isKept ? { event } : { event, thread: "", comm: "" });
    });
    // Back undoes a whole search, and not a letter of it.
    search.addEventListener("input", () =>
      this.change({ search: search.value, row: "" }, !this.state.search || !search.value));
    search.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      this.views.get(this.tab)?.focus();
    });
    byId("tabs").addEventListener("keydown", (event) => {
      const now = this.tabs.indexOf(this.tab);
      const next = { ArrowRight: now + 1, ArrowLeft: now - 1, Home: 0, End: -1 }[event.key];
      if (next === undefined || event.altKey) return;
      event.preventDefault();
      this.open(this.tabs.at(next % this.tabs.length)?.id ?? "");
    });
    addEventListener("keydown", (event) => this.onKey(event));
    addEventListener("resize", () => this.draw());
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
    const isOn = /** @type {HTMLInputElement} */ (byId("slash")).checked;
    if (event.key === "/" && isOn && !(event.target instanceof HTMLInputElement)) {
      this.search.focus();
      this.search.select();
    } else if (event.key !== "Escape") return;
    else if (!byId("tooltip").hidden) hideTooltip();
    else if (this.state.search) this.change({ search: "" });
    else if (this.state.zoom && this.tab.id === "flame") this.change({ zoom: "" });
    else if (this.state.root) this.change({ root: "", row: "" });
    event.preventDefault();
  }

  /** Whether any of these parts of the state has yet to be drawn. @param {(keyof State)[]} keys */
  differs(...keys) {
    return !this.drawn || keys.some((key) => String(this.drawn?.[key]) !== String(this.state[key]));
  }

  /** Brings the weights, and the controls that narrow them, up to date. */
  weigh() {
    const { profile, state, weights, eventMenu, threadMenu } = this;
    eventMenu.selectedIndex =
      Math.max([...eventMenu.options].findIndex(({ text }) => text === state.event), 0);
    const event = Number(eventMenu.value);
    const { samples, allSamples } = profile.events[event];
    const [strands, span] = [strandMask(profile, state), spanOfTime(profile, state.time)];
    // Of the samples that the export filtered out, the page knows only the sum over all the time.
    const isRelative = Boolean(strands || (span && samples !== allSamples))
      || Boolean(profile.command?.options.join("\n").includes("percentage\nrelative"));
    this.filter = { event, strands, span, isRelative };
    if (this.differs("focus", "ignore", "hide")) profile.nodes = prune(profile, state);
    if (this.differs("event")) threadMenu.fill(event);
    if (this.differs("event", "thread", "comm")) this.heatMap.fill(this.filter, threadMenu.single);
    threadMenu.show(state);
    this.heatMap.span = span;
    const base = weights.base && baseFilter(profile, this.filter);
    weights.apply(this.filter);
    if (base) weights.base?.apply(base.filter);
    showSummary(weights, event, base?.caveats ?? []);
  }

  /** A button for each thing that narrows the view, which takes it away. */
  showChips() {
    const { state, filter: { span } } = this;
    /** @type {(label: string, name: string, changes: Partial<State>, id?: string) => Node[]} */
    const chip = (label, name, changes, id) => !name ? [] : [
      described(button("chip", `${label}${shortenName(name, 40)}`, () => this.change(changes)),
        { title: `Remove: ${label}${name}`, ...id && { id } }),
    ];
    /** @type {(key: "ignore" | "hide", label: string) => Node[]} */
    const list = (key, label) => state[key].flatMap((name) =>
      chip(label, name, { [key]: state[key].filter((other) => other !== name) }));
    byId("chips").replaceChildren(
      ...chip("", span ? spanText(this.profile, span) : "", { time: "" }, "span"),
      ...chip("Focus: ", state.focus, { focus: "" }),
      ...list("ignore", "Ignore: "), ...list("hide", "Hide: "),
      ...chip(this.tab.id === "top-down" ? "Callees of " : "Callers of ", state.root,
        { root: "", row: "" }));
  }

  /** Runs the search, and says what came of it. */
  find() {
    const key = this.keys[this.tab.key];
    const outcome = byId("found");
    try {
      const found = searchNames(this.state.search, key.names);
      const shares = [this.weights.base, this.weights].flatMap((side) =>
        side && found ? [percentText(side.share(foundPeriod(side, key, found)))] : []);
      outcome.textContent =
        found && (found.includes(true) ? `${shares.join(" → ")} matched` : "no match");
      return found;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      outcome.textContent = "invalid pattern";
      return null;
    }
  }

  render() {
    this.menu.close();
    const { tab, state } = this;
    const focused = document.activeElement;
    const isFirst = !this.drawn;
    if (this.differs("event", "thread", "comm", "time", "focus", "ignore", "hide")) this.weigh();
    this.drawn = state;
    const view = this.views.get(tab) ?? tab.make(this);
    this.views.set(tab, view);
    for (const other of this.tabs) {
      described(byId(`tab-${other.id}`),
        { "aria-selected": other === tab, tabindex: other === tab ? 0 : -1 });
    }
    described(byId("view"), { role: "tabpanel", "aria-labelledby": `tab-${tab.id}` });
    document.body.dataset.tab = tab.id;
    if (!view.element.isConnected) {
      byId("view").replaceChildren(view.element);
      tell();
    }
    if (this.search.value !== state.search) this.search.value = state.search;
    this.timeFields.show(this.filter.span);
    this.showChips();
    hideTooltip();
    view.update(this.find());
    this.draw();
    // The focus must not fall to the body when what had it is gone.
    if (byId("tabs").contains(focused)) byId(`tab-${tab.id}`).focus();
    else if (isFirst ? tab.id === "source" : focused === document.body || !isInSight(focused)) {
      view.focus();
    }
  }

  draw() {
    this.heatMap.draw();
    this.views.get(this.tab)?.draw();
  }
}
