// The state that every view is drawn from, and its place in the page's address.

/** In the address, what differs from this follows the tab: #flame?thread=12&search=parse */
const BLANK_STATE = {
  tab: "",
  // These narrow every tab.
  event: "",
  /** A tid. */
  thread: "",
  comm: "",
  /** As --time takes it. */
  time: "",
  focus: "",
  ignore: /** @type {string[]} */ ([]),
  hide: /** @type {string[]} */ ([]),
  // The flame graph's. A path is the tags of its routines, with dots between.
  zoom: "",
  reverse: "",
  widths: "",
  // These are forgotten on leaving a tab.
  search: "",
  /** The function that a tree starts from. */
  root: "",
  /** A column's number from 1, with a minus for descending. */
  sort: "",
  /** The chosen row's tag, or its path in a tree. */
  row: "",
  function: "",
  /** The routine's number, if its name would lead to another. */
  id: "",
  /** An instruction's address. */
  at: "",
  layout: "",
};

/** @typedef {typeof BLANK_STATE} State */

const LEAVING_TAB = { search: "", root: "", sort: "", row: "", function: "", id: "", at: "" };

/**
 * @param {string} address
 * @returns {State}
 */
function stateOf(address) {
  const [, tab, rest] = /^#?([^?]*)(.*)$/.exec(address) ?? [];
  const query = new URLSearchParams(rest);
  const values = Object.entries(BLANK_STATE).map(([key, blank]) =>
    [key, Array.isArray(blank) ? query.getAll(key) : query.get(key) ?? ""]);
  return { ...Object.fromEntries(values), tab };
}

/** @param {State} state */
function addressOf({ tab, ...rest }) {
  const pairs = Object.entries(rest).flatMap(([key, values]) =>
    [values].flat().filter(Boolean).map((value) => [key, value]));
  const query = String(new URLSearchParams(pairs)).replaceAll("%2C", ",");
  return `#${tab}${query && "?"}${query}`;
}

/**
 * A short stand-in for a long name. Unlike a number, it stays the same in another export.
 * @param {string} name
 */
function tagOf(name) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** @param {Routine} routine */
function routineTag(routine) {
  return routine.tag ??= tagOf(`${routine.dso}\n${routine.kind}\n${routine.name}`);
}

/** The browser's history, as a history of states. */
class StateHistory {
  /** @param {() => void} follow called when the user has gone to another address */
  constructor(follow) {
    this.state = stateOf(location.hash);
    this.retry = 0;
    addEventListener("hashchange", () => {
      clearTimeout(this.retry);
      this.state = stateOf(location.hash);
      follow();
    });
  }

  /**
   * @param {Partial<State>} changes
   * @param {boolean} isStep whether Back is to undo it
   */
  write(changes, isStep) {
    const before = addressOf(this.state);
    this.state = { ...this.state, ...changes };
    const address = addressOf(this.state);
    clearTimeout(this.retry);
    try {
      history[isStep && address !== before ? "pushState" : "replaceState"](null, "", address);
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
    }
    // Browsers limit how fast an address may change, as it does while a key is held.
    if (location.hash !== address) this.retry = setTimeout(() => this.write({}, false), 1000);
  }
}

/**
 * What belongs to the reader and not to the view, such as the theme. A sandbox has no storage.
 * @param {string} key
 * @param {string} [value] to be remembered
 */
function preference(key, value) {
  try {
    if (value !== undefined) localStorage.setItem(`perfsift-${key}`, value);
    return localStorage.getItem(`perfsift-${key}`);
  } catch {
    return value ?? null;
  }
}
