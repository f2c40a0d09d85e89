// Unpacks the data that payload.c wrote.

/**
 * @typedef {"user" | "kernel" | "jit" | "inlined"} Kind
 * @typedef {{name: string, dso: string, file: string, kind: Kind, tag?: string}} Routine
 * @typedef {{base: string[], inputs: string[], options: (string | null)[], withheld: string[],
 *   prefersBranches: boolean}} PageCommand as in page.h
 *
 * @typedef {object} Strand as in postings.h
 * @property {number} tid
 * @property {string} comm
 * @property {number} latest
 * @property {keyof typeof STATE_TITLES} [state]
 * @property {string} [cause]
 * @property {string} [waker]
 * @property {number} [wakerTid]
 *
 * @typedef {object} ProfileEvent
 * @property {string} name
 * @property {number} samples those in the page
 * @property {number} allSamples with those that the command line filtered out
 * @property {number} allPeriod
 * @property {number} lost
 * @property {number} partial
 * @property {boolean} hasStacks
 *
 * @typedef {object} Head
 * @property {string} title
 * @property {string} baseTitle empty without a baseline; with one, its event precedes each new one
 * @property {number} codeCount
 * @property {number} nodeCount
 * @property {number} postingCount
 * @property {number} sliceCount 0 without times
 * @property {number} sliceMs
 * @property {number} startMs
 * @property {string} firstTime in seconds
 * @property {string} lastTime
 * @property {PageCommand} [command]
 * @property {Verdict} [verdict]
 * @property {ProfileEvent[]} events
 * @property {Strand[]} strands
 * @property {Routine[]} routines
 * @property {string[]} files
 * @property {string[]} warnings
 * @property {PackedListing[]} listings the hottest first
 * @property {[routine: number, reason: string][]} gaps those whose code is not to be had
 * @property {string} absence why there are no listings at all; or empty
 *
 * @typedef {object} Tree The tree of stacks, numbered depth first from the root, 0.
 * @property {Int32Array} code
 * @property {Int32Array} parent
 *
 * @typedef {object} Nodes What prune() leaves of the tree, numbered in the same way.
 * @property {Int32Array} code
 * @property {Int32Array} parent
 * @property {Int32Array} end the first node that is not below this one
 * @property {Uint8Array} isInlined
 * @property {Int32Array} origin the node of the tree that it is
 * @property {Int32Array} heir for each node of the tree, the one that has its samples; or -1
 *
 * @typedef {object} Postings The weights, in order of node.
 * @property {Int32Array} node
 * @property {Uint16Array} slice
 * @property {Int32Array} event
 * @property {Int32Array} strand
 * @property {Float64Array} samples
 * @property {Float64Array} period
 *
 * @typedef {{routine: Int32Array, file: Int32Array}} Codes
 * @typedef {Head & {codes: Codes, tree: Tree, nodes: Nodes, postings: Postings}} Profile
 */

/** @param {string} base64 */
async function inflate(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

class ColumnReader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.position = 0;
  }

  /**
   * @template {Uint16Array | Int32Array | Float64Array} T
   * @param {T} column to be filled
   * @param {number} first
   */
  read(column, first = 0) {
    const bytes = this.bytes;
    let position = this.position;
    for (let i = first, count = column.length; i < count; i++) {
      let byte = bytes[position++];
      let number = byte & 0x7f;
      // Shifts would stop at 32 bits.
      for (let scale = 0x80; byte >= 0x80; scale *= 0x80) {
        byte = bytes[position++];
        number += (byte & 0x7f) * scale;
      }
      column[i] = number;
    }
    this.position = position;
    return column;
  }
}

/**
 * @param {ColumnReader} reader
 * @param {number} count
 * @returns {Tree}
 */
function readTree(reader, count) {
  const code = reader.read(new Int32Array(count), 1);
  const parent = reader.read(new Int32Array(count), 1); // each node's rise, until it is reached
  for (let node = 1; node < count; node++) {
    let above = node - 1;
    for (let rise = parent[node]; rise > 0; rise--) above = parent[above];
    parent[node] = above;
  }
  return { code, parent };
}

/**
 * @param {ColumnReader} reader
 * @param {number} count
 * @returns {Postings}
 */
function readPostings(reader, count) {
  const node = reader.read(new Int32Array(count));
  for (let i = 1; i < count; i++) node[i] += node[i - 1];
  return {
    node,
    slice: reader.read(new Uint16Array(count)),
    event: reader.read(new Int32Array(count)),
    strand: reader.read(new Int32Array(count)),
    samples: reader.read(new Float64Array(count)),
    period: reader.read(new Float64Array(count)),
  };
}

/**
 * @param {string} base64
 * @returns {Promise<Profile>}
 */
async function readProfile(base64) {
  const bytes = await inflate(base64);
  const headSize = bytes.indexOf(0x0a) + 1;
  /** @type {Head} */
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, headSize)));
  const reader = new ColumnReader(bytes.subarray(headSize));
  return {
    ...head,
    codes: {
      routine: reader.read(new Int32Array(head.codeCount)),
      file: reader.read(new Int32Array(head.codeCount)),
    },
    tree: readTree(reader, head.nodeCount),
    nodes: /** @type {Nodes} */ ({}), // which follow from the state
    postings: readPostings(reader, head.postingCount),
  };
}
