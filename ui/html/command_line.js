// The command line that gives the current view.

/**
 * One word for a shell. A backslash is set outside the quotes where fish would read it as an
 * escape. The payload has no control characters.
 * @param {string} word
 */
function shellWord(word) {
  if (/^\w[\w.,:%/=+-]*$|^-[\w.,:%/=+-]*$/.test(word)) return word;
  return `'${word.replace(/'|\\(?=['\\]|$)/g, "'\\$&'")}'`;
}

/**
 * A regular expression for whole names. Only with a bracket in it does it see what tells namesakes
 * apart, such as " #2".
 * @param {string[]} names
 */
function namePattern(names) {
  const escaped = names.map((name) => name.replace(/[\\.[(){*+?|^$]/g, "\\$&"));
  const bracket = names.some((name) => / #\d+$/.test(name)) ? "(\\(\\))?" : "";
  return `^${names.length > 1 ? `(${escaped.join("|")})` : escaped[0]}${bracket}$`;
}

/**
 * --time includes its end, and must not reach beyond what the export took.
 * @param {Profile} profile
 * @param {Span} span
 */
function timeOption(profile, { first, end }) {
  const lastMs = ((profile.startMs + end * profile.sliceMs - 1) / 1000).toFixed(3);
  return [first ? sliceTime(profile, first) : profile.firstTime,
    end < profile.sliceCount ? `${lastMs}999999` : profile.lastTime].join(",");
}

class CommandLine {
  /**
   * @param {App} app
   * @param {PageCommand} given
   */
  constructor(app, given) {
    this.app = app;
    this.given = given;
    /** @type {[name: string, value: string | null][]} */
    this.options = given.options.flatMap((name, i) =>
      i % 2 ? [] : [/** @type {[string, string | null]} */ ([name, given.options[i + 1]])]);
    /** @type {string[]} how the command's result would differ from the page */
    this.notes = [];
    this.narrowThreads();
    this.narrowTime();
    this.narrowCalls();
    if (app.filter.isRelative) this.set("percentage", "relative");
    if (given.withheld.length) {
      const names = [...new Set(given.withheld)].map((name) => `--${name}`).join(", ");
      this.notes.push(`Add what the export was given for ${names}, which the page does not hold.`);
    }
  }

  /**
   * @param {string} name
   * @param {string | null} value
   */
  set(name, value) {
    this.options = [...this.options.filter(([own]) => own !== name), [name, value]];
  }

  /** @param {string} name */
  get(name) {
    return this.options.find(([own]) => own === name)?.[1] ?? "";
  }

  narrowThreads() {
    const { profile, filter: { event, strands } } = this.app;
    const isTid = Boolean(this.app.state.thread) && !profile.baseTitle;
    if (this.app.eventMenu.length > 1) this.set("event", profile.events[event].name);
    const chosen = profile.strands.filter((_, i) => strands?.[i]);
    if (!chosen.length) {
      if (strands) this.notes.push("The address names a thread that the page lacks; this has all.");
      return;
    }
    // --comms would take such a name for several, or for a file.
    if (isTid || /,|^file:|\\x|^ | $/.test(chosen[0].comm)) {
      this.set("tid", [...new Set(chosen.map(({ tid }) => tid))].join(","));
    } else {
      this.set("comms", [...new Set(chosen.map(({ comm }) => comm))].join(","));
    }
  }

  narrowTime() {
    const { profile, filter: { span } } = this.app;
    if (!span) return;
    if (profile.baseTitle) {
      this.notes.push("The time range is left out, as --time would narrow the baseline too.");
      return;
    }
    if (/\S +\S|%.*,/.test(this.get("time"))) {
      this.notes.push("This range takes the place of the export's, and so has none of its gaps.");
    }
    this.set("time", timeOption(profile, span));
  }

  narrowCalls() {
    const { state: { focus, ignore, hide }, profile: { routines } } = this.app;
    if (focus && this.get("focus")) this.notes.push("This --focus replaces the export's.");
    for (const [option, names] of Object.entries({ focus: focus ? [focus] : [], ignore, hide })) {
      // An address may hold any text, and only the page's own names are offered to a shell.
      const known = names.filter((name) => routines.some((routine) => routine.name === name));
      if (known.length) this.set(option, namePattern(known));
      for (const name of names) {
        const isPlace = routines.some(({ dso, file }) => [dso, file, `[${dso}]`].includes(name));
        if (known.includes(name) && !isPlace) continue;
        this.notes.push(`--${option} cannot single out ${name}, so its numbers will differ.`);
      }
    }
  }

  /** The command's name, and then its own options. */
  view() {
    const { state, tab, views, profile } = this.app;
    // Neither is to be taken for an option, or for a list of files.
    const [base, inputs] = [this.given.base, this.given.inputs].map((names) =>
      names.map((name) => name.replace(/^[-@]./, "./$&")));
    if (inputs.includes("-")) this.notes.push("Give it the recording on standard input.");
    const view = views.get(tab);
    const from = inputs.flatMap((name) => ["-i", name]);
    if (base.length === 1 && inputs.length === 1 && tab.id !== "flame") {
      return ["diff", ...base, ...inputs, "-s", tab.key];
    }
    if (tab.id === "flame" || base.length) {
      return ["flamegraph", ...from, ...base.flatMap((name) => ["--base", name]),
        ...state.reverse ? ["--reverse"] : [], "-o", "view.svg"];
    }
    if (view instanceof SourceView && view.routine >= 0) {
      if (this.app.isNarrowed) this.notes.push("Unlike the page, this narrows the lines too.");
      return ["annotate", ...from, "--symbol", profile.routines[view.routine].name];
    }
    const isRooted = profile.routines.some(({ name }) => name === state.root)
      && !state.root.includes("file://");
    if (isRooted) this.set("symbols", state.root);
    if (this.given.prefersBranches) this.set("no-branch-stack", null);
    const graph = { "top-down": "caller", "bottom-up": "callee" }[tab.id] ?? "none";
    return ["report", ...from, "--stdio", "-s", tab.key, "-g", graph,
      graph === "callee" && !isRooted ? "--no-children" : "--children"];
  }

  text() {
    const view = this.view();
    const options = this.options.flatMap(([name, value]) => value === null ? [`--${name}`]
      : name === "itrace" ? [`--${name}=${value}`] : [`--${name}`, value]);
    const { search, zoom } = this.app.state;
    if (search || (zoom && this.app.tab.id === "flame")) {
      this.notes.push("The search and the zoom are not part of it; the page's address has those.");
    }
    return ["perfsift", ...view, ...options].map(shellWord).join(" ");
  }
}

/**
 * @param {App} app
 * @param {PageCommand} given
 */
function showCommandLine(app, given) {
  const line = new CommandLine(app, given);
  const field = /** @type {HTMLTextAreaElement} */ (byId("command-text"));
  field.value = line.text();
  byId("command-notes").replaceChildren(...line.notes.map((note) => element("li", "", note)));
  byId("copied").textContent = "";
  /** @type {HTMLDialogElement} */ (byId("command-dialog")).showModal();
  field.select();
}

/** @param {string} text */
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return "Copied.";
  } catch {
    return "The browser does not let the page copy. Select the text, and press Ctrl+C.";
  }
}
