// The source and the assembly of one function, which share a selection.

/**
 * @typedef {{line?: SourceLine, heading?: string}} SourceRow
 * @typedef {object} CodeRow
 * @property {Instruction} instruction the row's own, or else the one that it comes before
 * @property {Place} [place] for a row that says where the next instructions are from
 */

const CODE_ROW_HEIGHT = 24;

/**
 * @template Row
 * @param {string} title
 * @param {Column<Row>["style"]} style
 * @param {Column<Row>["cell"]} cell
 * @returns {Column<Row>}
 */
function fixedColumn(title, style, cell, help = "") {
  return { title, help, style, cell, value: () => 0 };
}

/** A percentage, on a colour that is as strong as it is high. */
function heatCell(share = 0) {
  if (!share) return [];
  const cell = element("span", "warmth", percentText(share));
  cell.style.setProperty("--heat", String(Math.sqrt(share)));
  return [cell];
}

/** @param {Listing} listing */
function sourceRows({ files }) {
  return files.flatMap((lines) => lines.flatMap((line, i) => /** @type {SourceRow[]} */ ([
    ...i ? [] : [{ heading: line.path }],
    ...i && line.number > lines[i - 1].number + 1 ? [{}] : [],
    { line },
  ])));
}

/**
 * Beside the source, only the starts of inlined calls get rows; interleaved, every line does.
 * @param {Listing} listing
 * @param {boolean} isInterleaved
 */
function codeRows({ instructions }, isInterleaved) {
  /** @type {CodeRow[]} */
  const rows = [];
  /** @type {Place[]} */
  let before = [];
  for (const instruction of instructions) {
    const chain = placeChain(instruction.place);
    for (const place of chain) {
      const old = before[place.depth];
      const isEntered = place.outer && (old?.outer !== place.outer || old.name !== place.name);
      const isResumed = place === instruction.place && before.length > chain.length;
      if (isInterleaved ? place !== old || isResumed : isEntered) rows.push({ instruction, place });
    }
    rows.push({ instruction });
    before = chain;
  }
  return rows;
}

/**
 * @param {HTMLElement} content
 * @param {number} depth of inlining, shown as a rule for each level
 */
function nested(content, depth) {
  content.style.setProperty("--depth", String(Math.min(depth, 12)));
  return [content];
}

class CodePanes {
  /**
   * @param {Listing} listing
   * @param {boolean} isInterleaved
   * @param {(instruction: Instruction) => (() => void) | undefined} wayOut to another function
   */
  constructor(listing, isInterleaved, wayOut) {
    this.listing = listing;
    this.isInterleaved = isInterleaved;
    this.wayOut = wayOut;
    /** @type {Set<SourceLine>} */
    this.linkedLines = new Set();
    /** @type {Set<Instruction>} */
    this.linkedCode = new Set();
    /** @type {Grid<SourceRow>} */
    this.source = new Grid("Source", this.sourceColumns(), {
      rowHeight: CODE_ROW_HEIGHT,
      select: ({ line }) => this.linkLine(line),
      classOf: ({ line }) => !line ? "boundary"
        : this.linkedLines.has(line) ? "linked" : line.instructions.length ? "" : "context",
    });
    /** @type {Grid<CodeRow>} */
    this.code = new Grid("Assembly", this.codeColumns(), {
      rowHeight: CODE_ROW_HEIGHT,
      select: ({ instruction, place }) => {
        const own = place ?? instruction.place;
        this.linkPlace(own);
        if (own) tell(element("b", "", own.name), `${own.line.path}:${own.line.number}`);
      },
      enter: ({ instruction, place }) => place || this.wayFrom(instruction)?.(),
      classOf: ({ instruction, place }) =>
        place ? "boundary" : this.linkedCode.has(instruction) ? "linked" : "",
    });
    this.source.element.classList.add("source");
    this.source.element.hidden = isInterleaved;
    this.code.element.classList.add("assembly");
    this.element = element("div", "panes", this.source.element, this.code.element);
    this.element.style.setProperty("--digits", String(listing.packed.start.length - 1));
    this.element.style.setProperty("--lanes", String(listing.laneCount));
    this.source.setRows(sourceRows(listing));
    this.code.setRows(codeRows(listing, isInterleaved));
  }

  /** @returns {Column<SourceRow>[]} */
  sourceColumns() {
    /** @type {Column<SourceRow>[]} */
    const total = [fixedColumn("Total", "heat", ({ line }) => heatCell(line?.total),
      "Self, and the code that was inlined or called at this line")];
    return [
      ...this.listing.hasInlines || this.listing.hasCalls ? total : [],
      fixedColumn("Self", "heat", ({ line }) => heatCell(line?.share), "Share of the function"),
      fixedColumn("Line", "number", ({ line }) => [line ? String(line.number) : ""]),
      fixedColumn("Source", "text", ({ line, heading }) =>
        [heading ? element("b", "", heading) : line?.text ?? "⋯"]),
    ];
  }

  /** @returns {Column<CodeRow>[]} */
  codeColumns() {
    /** @type {Column<CodeRow>[]} */
    const total = [fixedColumn("Total", "heat", ({ instruction, place }) =>
      heatCell(place ? 0 : instruction.total).map((cell) =>
        Object.assign(cell, { title: counted(instruction.totalSamples, "sample") })),
    "Self, and what was called here, as a share of the function with its callees")];
    return [
      ...this.listing.hasCalls ? total : [],
      fixedColumn("Self", "heat", ({ instruction: { share, samples }, place }) =>
        heatCell(place ? 0 : share).map((cell) =>
          Object.assign(cell, { title: counted(samples, "sample") })), "Share of the function"),
      fixedColumn("Address", "address", ({ instruction, place }) =>
        [place ? "" : this.listing.addressOf(instruction), ...this.arrows(instruction, place)]),
      fixedColumn("Assembly", "text", ({ instruction, place }) =>
        place ? this.placeText(place) : this.instructionText(instruction)),
    ];
  }

  /**
   * The row's piece of each lane of loops.
   * @param {Instruction} instruction
   * @param {Place | undefined} place
   */
  arrows({ position }, place) {
    const at = place ? position - 0.5 : position;
    const lanes = Array.from({ length: this.listing.laneCount }, () => element("i", "lane"));
    for (const { head, tail, lane } of this.listing.packed.loops) {
      if (at < head || at > tail) continue;
      if (at > head) lanes[lane].classList.add("up");
      if (at < tail) lanes[lane].classList.add("down");
      if (at !== head && at !== tail) continue;
      lanes[lane].classList.add("turn");
      lanes.slice(lane + 1).forEach(({ classList }) => classList.add("across"));
      if (at === head) lanes[lanes.length - 1].classList.add("tip");
    }
    return [element("span", "arrows", ...lanes)];
  }

  /** @param {Place} place */
  placeText({ outer, depth, name, shortName, line }) {
    const callee = Object.assign(element("span", "", shortName), { title: name });
    const origin = outer ? [callee, " inlined · "] : [];
    const text = this.isInterleaved ? [element("b", "", `  ${line.text.trim()}`)] : [];
    return nested(element("span", "nest", ...origin, linePosition(line), ...text), depth);
  }

  /** @param {Instruction} instruction */
  instructionText(instruction) {
    const { text, targetName, place } = instruction;
    const way = this.wayFrom(instruction);
    const name = targetName ? [" <", way ? link("", targetName, way) : targetName, ">"] : [];
    return nested(element("span", "nest", text, ...name), place?.depth ?? 0);
  }

  /** What follows a jump or a call, if the page has its target. @param {Instruction} from */
  wayFrom(from) {
    if (!from.targetName) return undefined;
    const target = this.listing.instructionAt(from.target);
    return target ? () => this.choose(target) : this.wayOut(from);
  }

  /** @returns {Instruction | undefined} */
  get chosen() {
    return this.code.rows[this.code.cursor]?.instruction;
  }

  /** @param {Instruction | undefined} instruction */
  reveal(instruction) {
    this.code.reveal(this.code.rows.findIndex((r) => !r.place && r.instruction === instruction));
  }

  /** @param {Instruction | undefined} instruction */
  choose(instruction) {
    this.reveal(instruction);
    this.linkPlace(instruction?.place);
  }

  /** Goes to the next sampled instruction in order of heat. @param {1 | -1} step */
  chooseNextHottest(step) {
    const hot = this.listing.instructions.filter(({ total }) => total)
      .sort((a, b) => b.total - a.total);
    const now = hot.findIndex((instruction) => instruction === this.chosen);
    if (hot.length) this.choose(hot.at(now < 0 ? 0 : (now + step) % hot.length));
  }

  /** Marks the line, the calls that inlined it, and its code. @param {Place | undefined} place */
  linkPlace(place) {
    this.linkedLines = new Set(placeChain(place).map(({ line }) => line));
    this.linkedCode = new Set(place?.line.instructions);
    this.source.reveal(place ? this.source.rows.findIndex(({ line }) => line === place.line) : -1);
    this.nameFile(place?.line);
    this.code.draw();
  }

  /** In the heading, as the file's own row may be out of sight. @param {SourceLine} [line] */
  nameFile(line) {
    if (line) this.source.head.lastChild?.firstChild?.replaceWith(linePosition(line));
  }

  /** Marks a line's code, and goes to the hottest of it. @param {SourceLine | undefined} line */
  linkLine(line) {
    this.linkedLines.clear();
    this.nameFile(line);
    this.linkedCode = new Set(line?.instructions);
    this.reveal(hottestOf(line?.instructions ?? []));
    this.source.draw();
  }

  draw() {
    this.source.draw();
    this.code.draw();
  }
}
