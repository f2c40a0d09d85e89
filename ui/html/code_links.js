// Which functions the page has code for, and the hottest that lead to it.

class CodeLinks {
  /**
   * @param {Profile} profile
   * @param {(address: string) => void} go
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
   * The page's address for a routine. Its number is in it only if its name leads to another.
   * @param {number} routine
   * @param {string} at an instruction's address
   */
  address(routine, at = "") {
    const { name } = this.profile.routines[routine];
    const query = new URLSearchParams({ function: name });
    if (this.find(name, at) !== routine) query.set("id", String(routine));
    if (at) query.set("at", at);
    return `#source?${query}`;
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

  /** Undefined if the page has no code of it. @param {number} routine */
  addressOf(routine) {
    const own = this.profile.routines[routine];
    if (own?.kind === "inlined") {
      this.inlined ??= this.findInlined();
      const place = this.inlined.get(`${own.dso}\n${own.name}`);
      return place && this.address(...place);
    }
    return this.listings.has(routine) ? this.address(routine) : undefined;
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
  open(routine) {
    this.go(this.addressOf(routine) ?? this.address(routine));
  }

  /** What follows the name in a row. @param {number} routine */
  badge(routine) {
    const address = this.addressOf(routine);
    if (!address) return [];
    const made = link("to-code", "source", () => this.go(address));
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
