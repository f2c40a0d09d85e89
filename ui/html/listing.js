// A function's instructions and source lines, from what listings.c wrote.

/**
 * @typedef {object} PackedListing
 * @property {number} routine
 * @property {string} start the address, in hexadecimal
 * @property {{path: string, texts: [line: number, text: string][]}[]} files its own first
 * @property {[offset: number, text: string, place: number, target?: number, name?: string][]
 *   } instructions
 * @property {[outer: number, name: number, file: number, line: number][]} places -1 for none
 * @property {string[]} names
 * @property {string[]} shortNames the same, with fewer template arguments
 * @property {[instruction: number, event: number, samples: number, period: number][]} hits
 * @property {{head: number, tail: number, lane: number}[]} loops
 * @property {string[]} notes
 *
 * @typedef {object} SourceLine
 * @property {string} path
 * @property {number} number
 * @property {string} text
 * @property {number} share of the function, in the instructions whose innermost line it is
 * @property {number} total with the code that was inlined here
 * @property {Instruction[]} instructions those that make up the total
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
 */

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
 * The first of the greatest.
 * @template {{share: number}} Item
 * @param {Item[]} items
 * @returns {Item | undefined}
 */
function hottestOf(items) {
  return items.reduce((best, item) => item.share > best.share ? item : best, items[0]);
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
      { position: i, offset, text, place: places[at], target, targetName, share: 0, samples: 0 }));
    for (const instruction of this.instructions) {
      for (const line of new Set(placeChain(instruction.place).map((place) => place.line))) {
        line.instructions.push(instruction);
      }
    }
    this.files = files.map((file) => [...file.values()].sort((a, b) => a.number - b.number));
    this.lines = this.files.flat();
    this.hasText = packed.files.some(({ texts }) => texts.length);
    this.hasInlines = places.some(({ outer }) => outer);
    this.laneCount = packed.loops.reduce((count, { lane }) => Math.max(count, lane + 1), 0);
    this.samples = 0;
  }

  /** Sets the shares. @param {number} event */
  weigh(event) {
    const hits = this.packed.hits.filter((hit) => hit[1] === event);
    const whole = hits.reduce((sum, hit) => sum + hit[3], 0) || 1;
    this.samples = hits.reduce((sum, hit) => sum + hit[2], 0);
    for (const instruction of this.instructions) instruction.share = instruction.samples = 0;
    for (const [position, , samples, period] of hits) {
      Object.assign(this.instructions[position], { samples, share: period });
    }
    // Periods are added up before they are divided, so that shares round as in `annotate`.
    for (const line of this.lines) {
      line.share = line.total = 0;
      for (const { place, share } of line.instructions) {
        line.total += share;
        if (place?.line === line) line.share += share;
      }
      line.share /= whole;
      line.total /= whole;
    }
    for (const instruction of this.instructions) instruction.share /= whole;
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
