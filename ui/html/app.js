// Ties the controls to the views.

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(found: boolean[] | null) => void} update after a change of weights or search
 * @property {() => void} draw after that, or a change of size or theme
 * @property {(query: URLSearchParams) => void} [visit] goes where the page's address says
 *
 * @typedef {object} Tab
 * @property {string} id as in the page's address
 * @property {string} title
 * @property {keyof Keys} key whose names are searched
 * @property {(app: App) => View} make
 */

// Browsers lay out every option of a menu, which for a build's many processes takes seconds.
const MOST_CHOICES = 300;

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
    make: (app) => new TableView(app.weights, app.keys.symbol, "Symbol", app),
  },
  {
    id: "srcfile", title: "Source files", key: "srcfile",
    make: (app) => new TableView(app.weights, app.keys.srcfile, "Source file"),
  },
  {
    id: "dso", title: "Shared objects", key: "dso",
    make: (app) => new TableView(app.weights, app.keys.dso, "Shared object"),
  },
  { id: "source", title: "Source and assembly", key: "symbol", make: (app) => new SourceView(app) },
];

class App {
  /** @param {Profile} profile which has samples */
  constructor(profile) {
    this.profile = profile;
    this.keys = makeKeys(profile);
    this.weights = new Weights(profile, profile.baseTitle ? new Weights(profile) : null);
    this.heatMap = new HeatMap(profile, () => this.filter());
    this.eventMenu = /** @type {HTMLSelectElement} */ (byId("event"));
    this.threadMenu = /** @type {HTMLSelectElement} */ (byId("thread"));
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    /** @type {ThreadChoice[]} as in the menu, after "All threads" */
    this.choices = [];
    /** @type {ThreadChoice[]} */
    this.singleThreads = [];
    /** @type {Uint8Array | null} */
    this.threadMask = null;
    /** @type {Map<Tab, View>} made when first shown */
    this.views = new Map();
    this.links = new CodeLinks(profile, (address) => this.go(address));
    /** The one that the page shows. */
    this.address = location.hash;
    this.tab = this.addressedTab();
  }

  addressedTab() {
    const { hasStacks } = this.profile.events.find(({ samples }) => samples) ?? {};
    const wanted = this.address.slice(1).split("?")[0] || (hasStacks ? "flame" : "symbol");
    return TABS.find(({ id }) => id === wanted) ?? TABS[0];
  }

  /** Notes where the user is. @param {string} address */
  setAddress(address) {
    location.replace(address);
    this.address = location.hash;
  }

  /** Follows a link, from which the browser's Back returns. @param {string} address */
  go(address) {
    location.hash = address;
    this.followAddress();
  }

  followAddress() {
    this.address = location.hash;
    this.tab = this.addressedTab();
    this.update();
    this.visit();
  }

  visit() {
    this.views.get(this.tab)?.visit?.(new URLSearchParams(this.address.split("?")[1]));
  }

  start() {
    const { events, baseTitle } = this.profile;
    events.forEach(({ name, samples }, i) => {
      const isOffered = baseTitle ? i % 2 && (samples || events[i - 1].samples) : samples;
      if (isOffered) this.eventMenu.add(new Option(name, String(i)));
    });
    this.eventMenu.disabled = this.eventMenu.length < 2;
    byId("timeline").hidden = !this.profile.sliceCount;
    byId("tabs").append(...TABS.map((tab) => {
      const made = button("", tab.title, () => this.open(tab));
      made.id = `tab-${tab.id}`;
      made.setAttribute("role", "tab");
      return made;
    }));
    this.listen();
    this.chooseEvent();
    this.visit();
  }

  listen() {
    this.eventMenu.addEventListener("change", () => this.chooseEvent());
    this.threadMenu.addEventListener("change", () => this.chooseThreads());
    this.search.addEventListener("input", () => this.update());
    byId("span").addEventListener("click", () => {
      this.heatMap.span = null;
      this.filter();
    });
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === this.search) return;
      event.preventDefault();
      this.search.select();
    });
    addEventListener("hashchange", () => {
      if (location.hash !== this.address) this.followAddress();
    });
    addEventListener("resize", () => this.draw());
  }

  get event() {
    return Number(this.eventMenu.value);
  }

  /** @returns {ThreadChoice | undefined} */
  get choice() {
    return this.choices[this.threadMenu.selectedIndex - 1];
  }

  chooseEvent() {
    const { single, commands } = threadChoices(this.profile, this.event);
    const kept = this.choice?.label;
    this.singleThreads = single;
    this.choices = [];
    this.threadMenu.replaceChildren(new Option("All threads"));
    this.offer("Commands", commands);
    this.offer("Threads", single);
    this.threadMenu.selectedIndex = this.choices.findIndex(({ label }) => label === kept) + 1;
    this.threadMenu.disabled = single.length < 2;
    this.chooseThreads();
  }

  /**
   * @param {string} title
   * @param {ThreadChoice[]} choices the heaviest first
   */
  offer(title, choices) {
    const whole = this.profile.events[this.event].allPeriod || 1;
    const group = element("optgroup", "");
    const isCut = choices.length > MOST_CHOICES;
    group.label = isCut ? `${title}: the busiest ${MOST_CHOICES} of ${choices.length}` : title;
    for (const choice of choices.slice(0, MOST_CHOICES)) {
      const share = percentText(choice.period / whole);
      group.append(new Option(`${choice.label} (${share})`, choice.label));
      this.choices.push(choice);
    }
    if (choices.length) this.threadMenu.append(group);
  }

  chooseThreads() {
    const mask = this.choice ? new Uint8Array(this.profile.threads.length) : null;
    if (mask) this.choice?.threads.forEach((thread) => { mask[thread] = 1; });
    this.threadMask = mask;
    if (this.profile.sliceCount) {
      const chosen = this.singleThreads.filter(({ threads }) => !mask || mask[threads[0]]);
      this.heatMap.setThreads(this.event, chosen);
    }
    this.filter();
  }

  filter() {
    const { span } = this.heatMap;
    const filter = { event: this.event, threads: this.threadMask, span };
    const base = this.weights.base && baseFilter(this.profile, filter);
    this.weights.apply(filter);
    if (base) this.weights.base?.apply(base.filter);
    byId("span").hidden = !span;
    byId("span").textContent = span && this.heatMap.spanText(span);
    byId("drag-hint").hidden = Boolean(span) || !this.profile.sliceCount;
    showSummary(this.weights, this.event, base?.caveats ?? []);
    this.update();
  }

  /** @param {Tab} tab */
  open(tab) {
    this.tab = tab;
    this.setAddress(`#${tab.id}`);
    this.update();
  }

  /** @param {string} name */
  showCallers(name) {
    this.search.value = `"${name}"`;
    byId("tab-bottom-up").click();
  }

  /** Runs the search, and says what came of it. */
  find() {
    const key = this.keys[this.tab.key];
    const outcome = byId("found");
    try {
      const found = findRows(this.search.value, key);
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

  update() {
    const view = this.views.get(this.tab) ?? this.tab.make(this);
    this.views.set(this.tab, view);
    for (const tab of TABS) {
      byId(`tab-${tab.id}`).setAttribute("aria-selected", String(tab === this.tab));
    }
    if (!view.element.isConnected) byId("view").replaceChildren(view.element);
    hideTooltip();
    view.update(this.find());
    this.draw();
  }

  draw() {
    this.heatMap.draw();
    this.views.get(this.tab)?.draw();
  }
}
