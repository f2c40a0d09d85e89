// A function's instructions and source lines, from what listings.c wrote.

/**
 * @typedef {[event: number, samples: number, period: number, totalSamples: number,
 *   totalPeriod: number, ...where: number[]]} PackedCost
 *
 * @typedef {object} PackedListing
 * @property {number} routine
 * @property {string} start the address, in hexadecimal
 * @property {{path: string, texts: [line: number, text: string][]}[]} files its own first
 * @property {[offset: number, text: string, place: number, target?: number, name?: string][]
 *   } instructions
 * @property {[outer: number, name: number, file: number, line: number][]} places -1 for none
 * @property {string[]} names
 * @property {string[]} shortNames the same, with fewer template arguments
 * @property {PackedCost[]} costs of the whole function
 * @property {PackedCost[]} hits where is an instruction
 * @property {PackedCost[]} lineHits where is a file and a line
 * @property {{head: number, tail: number, lane: number}[]} loops
 * @property {string[]} notes
 *
 * @typedef {object} SourceLine
 * @property {string} path
 * @property {number} number
 * @property {string} text
 * @property {number} share of the function, in the instructions whose innermost line it is
 * @property {number} total with the code that was inlined or called here
 * @property {Instruction[]} instructions with those that were inlined here
 *
 * @typedef {object} Place A line, and the function that it is in.
 * @property {Place | undefined} outer where that function was inlined
 * @property {number} depth
 * @property {string} name
 * @property {string} shortName
 * @property {SourceLine} line
 *
 * @typedef {object} Instruction
 * @property {number} position
 * @property {number} offset
 * @property {string} text
 * @property {Place | undefined} place
 * @property {number | undefined} target an offset
 * @property {string | undefined} targetName
 * @property {number} share
 * @property {number} samples
 * @property {number} total with what it called
 * @property {number} totalSamples
 */

const NO_COST = { share: 0, samples: 0, total: 0, totalSamples: 0 };

/** The outermost first. @param {Place | undefined} place */
function placeChain(place) {
  const chain = [];
  for (let at = place; at; at = at.outer) chain.push(at);
  return chain.reverse();
}

/** Such as "main.c:12". @param {SourceLine} line */
function linePosition({ path, number }) {
  return `${path.slice(path.lastIndexOf("/") + 1)}:${number}`;
}

/**
 * The first of those with the greatest total.
 * @template {{total: number}} Item
 * @param {Item[]} items
 * @returns {Item | undefined}
 */
function hottestOf(items) {
  return items.reduce((best, item) => item.total > best.total ? item : best, items[0]);
}

/**
 * @param {PackedListing} listing
 * @param {string} at in hexadecimal, if it is valid
 */
function offsetIn({ start }, at) {
  return /^[\da-f]+$/.test(at) ? Number(BigInt(`0x${at}`) - BigInt(start)) : undefined;
}

/**
 * In hexadecimal.
 * @param {PackedListing} listing
 * @param {number} offset
 */
function addressIn({ start }, offset) {
  return (BigInt(start) + BigInt(offset)).toString(16);
}

class Listing {
  /** @param {PackedListing} packed */
  constructor(packed) {
    this.packed = packed;
    /** @type {Map<number, SourceLine>[]} */
    const files = packed.files.map(() => new Map());
    /** @type {(file: number, number: number, text?: string) => SourceLine} */
    const lineAt = (file, number, text = "") => {
      const line = files[file].get(number)
        ?? { path: packed.files[file].path, number, text, share: 0, total: 0, instructions: [] };
      files[file].set(number, line);
      return line;
    };
    packed.files.forEach(({ texts }, file) => texts.forEach((text) => lineAt(file, ...text)));
    /** @type {Place[]} */
    const places = [];
    for (const [at, name, file, number] of packed.places) {
      const outer = places[at];
      const depth = outer ? outer.depth + 1 : 0;
      places.push({
        outer, depth, name: packed.names[name], shortName: packed.shortNames[name],
        line: lineAt(file, number),
      });
    }
    /** @type {Instruction[]} */
    this.instructions = packed.instructions.map(([offset, text, at, target, targetName], i) => (
      { position: i, offset, text, place: places[at], target, targetName, ...NO_COST }));
    for (const instruction of this.instructions) {
      for (const line of new Set(placeChain(instruction.place).map((place) => place.line))) {
        line.instructions.push(instruction);
      }
    }
    this.files = files.map((file) => [...file.values()].sort((a, b) => a.number - b.number));
    this.lineAt = lineAt;
    this.lines = this.files.flat();
    this.hasText = packed.files.some(({ texts }) => texts.length);
    this.hasInlines = places.some(({ outer }) => outer);
    this.laneCount = packed.loops.reduce((count, { lane }) => Math.max(count, lane + 1), 0);
    this.hasCalls = packed.hits.some((hit) => hit[3] > hit[1]);
    this.samples = this.totalSamples = 0;
  }

  /** Sets the shares. @param {number} event */
  weigh(event) {
    const { costs, hits, lineHits } = this.packed;
    const whole = costs.find((cost) => cost[0] === event) ?? [event, 0, 0, 0, 0];
    /** @param {PackedCost} cost */
    const shares = ([, samples, period, totalSamples, totalPeriod]) => ({
      samples, totalSamples, share: period / (whole[2] || 1), total: totalPeriod / (whole[4] || 1),
    });
    [, this.samples, , this.totalSamples] = whole;
    for (const item of [...this.instructions, ...this.lines]) Object.assign(item, NO_COST);
    for (const hit of hits) {
      if (hit[0] === event) Object.assign(this.instructions[hit[5]], shares(hit));
    }
    for (const hit of lineHits) {
      if (hit[0] === event) Object.assign(this.lineAt(hit[5], hit[6]), shares(hit));
    }
  }

  /** @param {Instruction} instruction */
  addressOf({ offset }) {
    return addressIn(this.packed, offset);
  }

  /** @param {number | undefined} offset */
  instructionAt(offset) {
    return this.instructions.find((instruction) => instruction.offset === offset);
  }
}
