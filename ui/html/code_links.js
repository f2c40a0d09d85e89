// Which functions the page has code for, and the hottest that lead to it.

/** @typedef {Pick<State, "function" | "id" | "at">} CodePlace */

class CodeLinks {
  /**
   * @param {Profile} profile
   * @param {(place: CodePlace) => void} go
   */
  constructor(profile, go) {
    this.profile = profile;
    this.go = go;
    this.listings = new Map(profile.listings.map((listing) => [listing.routine, listing]));
    this.gaps = new Map(profile.gaps);
    /** @type {Map<string, [routine: number, at: string]> | null} made when first needed */
    this.inlined = null;
  }

  /**
   * A routine as the state has it. Its number is in it only if its name leads to another.
   * @param {number} routine
   * @param {string} at an instruction's address
   */
  place(routine, at = "") {
    const { name } = this.profile.routines[routine];
    return { function: name, id: this.find(name, at) === routine ? "" : String(routine), at };
  }

  /**
   * The real function that a node lies in, and the hottest instruction of the calls that were
   * inlined on the way to it.
   * @param {number} node
   * @returns {[routine: number, at: string]}
   */
  findCopy(node) {
    const { tree, nodes, codes, routines } = this.profile;
    const routineOf = (/** @type {number} */ at) => codes.routine[tree.code[at]];
    /** @type {string[]} the outermost first */
    const calls = [];
    let real = nodes.origin[node];
    while (tree.parent[real] && routines[routineOf(real)].kind === "inlined") {
      calls.unshift(routines[routineOf(real)].name);
      real = tree.parent[real];
    }
    const listing = this.listings.get(routineOf(real));
    if (!listing || !calls.length) return [routineOf(real), ""];
    const { places, names, instructions, hits } = listing;
    const hit = [...hits].sort((a, b) => b[3] - a[3]).find((own) => {
      /** @type {string[]} */
      const chain = [];
      for (let at = instructions[own[5]][2]; places[at]?.[0] >= 0; at = places[at][0]) {
        chain.unshift(names[places[at][1]]);
      }
      // A routine's name may have more after it, to tell it from a namesake.
      return calls.every((name, i) =>
        name.startsWith(chain[i]) && /^([ (]|$)/.test(name.slice(chain[i].length)));
    });
    return [listing.routine, hit ? addressIn(listing, instructions[hit[5]][0]) : ""];
  }

  /** Each inlined function's hottest instruction, by shared object and name. */
  findInlined() {
    const { listings, routines } = this.profile;
    const hits = listings.flatMap((listing) => listing.hits.map((hit) => ({ listing, hit })));
    /** @type {Map<string, [routine: number, at: string]>} */
    const hottest = new Map();
    for (const { listing, hit } of hits.sort((a, b) => b.hit[3] - a.hit[3])) {
      const { places, names, instructions } = listing;
      const [offset, , innermost] = instructions[hit[5]];
      const owner = routines[listing.routine];
      for (let at = innermost; at >= 0 && places[at][0] >= 0; at = places[at][0]) {
        const key = `${owner.dso}\n${names[places[at][1]]}`;
        if (hottest.has(key)) continue;
        hottest.set(key, [listing.routine, addressIn(listing, offset)]);
      }
    }
    return hottest;
  }

  /**
   * The real function and the instruction to show for a routine.
   * @param {number} routine
   * @param {number} node that stands for it, or 0 for any
   * @returns {[routine: number, at: string]}
   */
  target(routine, node) {
    const own = this.profile.routines[routine];
    if (own.kind !== "inlined") return [routine, ""];
    if (node) return this.findCopy(node);
    this.inlined ??= this.findInlined();
    return this.inlined.get(`${own.dso}\n${own.name}`) ?? [routine, ""];
  }

  /** @param {number} routine */
  hasCode(routine, node = 0) {
    return this.listings.has(this.target(routine, node)[0]);
  }

  /**
   * The real function that an address names, or -1.
   * @param {string} name
   * @param {string} at
   */
  find(name, at) {
    const { listings, routines } = this.profile;
    const namesakes = listings.filter(({ routine }) => routines[routine].name === name);
    const holder = namesakes.length < 2 ? undefined : namesakes.find((listing) => {
      const offset = offsetIn(listing, at);
      return listing.instructions.some((instruction) => instruction[0] === offset);
    });
    return (holder ?? namesakes[0])?.routine
      ?? routines.findIndex((routine) => routine.name === name && routine.kind !== "inlined");
  }

  /** Shows the code, or why there is none. @param {number} routine */
  open(routine, node = 0) {
    this.go(this.place(...this.target(routine, node)));
  }

  /** What follows the name in a row. @param {number} routine */
  badge(routine, node = 0) {
    if (!this.hasCode(routine, node)) return [];
    const made = link("to-code", "source", () => this.open(routine, node));
    made.title = "Show the source and the assembly (key: a)";
    return [made];
  }

  /** Why a routine, which may be -1, has no listing. @param {number} routine */
  excuse(routine) {
    const gap = this.gaps.get(routine);
    if (gap) return `This code cannot be shown: ${gap}.`;
    const count = counted(this.listings.size, "function");
    return this.profile.absence || `The page has the code of ${count}: the hottest. \
'perfsift export --annotate N' takes more.`;
  }
}
