// Costs by symbol, source file or DSO, counted as `report` counts them.

/**
 * @typedef {{names: string[], ofCode: Int32Array}} Key a way of grouping code into rows
 * @typedef {{symbol: Key, srcfile: Key, dso: Key}} Keys
 */

/**
 * @param {Profile} profile
 * @returns {Keys}
 */
function makeKeys({ routines, files, codes }) {
  const dsos = [...new Set(routines.map((routine) => routine.dso))];
  const positions = new Map(dsos.map((name, position) => [name, position]));
  return {
    symbol: { names: routines.map((routine) => routine.name), ofCode: codes.routine },
    srcfile: { names: files.map((name) => name || "[unknown]"), ofCode: codes.file },
    dso: { names: dsos, ofCode: codes.routine.map((i) => positions.get(routines[i].dso) ?? 0) },
  };
}

/** @param {number} count of rows */
function emptyTally(count) {
  const [children, self, innermost, samples] = [0, 0, 0, 0].map(() => new Float64Array(count));
  return { rows: /** @type {number[]} */ ([]), children, self, innermost, samples };
}

/**
 * Each row's costs. Self goes to the real function, and `innermost` to what was inlined in it.
 * Children counts a sample once, however often the row is on its stack.
 * @param {Weights} weights
 * @param {Key} key
 */
function tally(weights, { names, ofCode }) {
  const { code, parent, end, isInlined } = weights.profile.nodes;
  const { rows, children, self, innermost, samples } = emptyTally(names.length);
  const countedUntil = new Int32Array(names.length);
  const realNode = new Int32Array(code.length);
  for (let node = 1; node < code.length; node++) {
    if (!weights.has(node, end[node])) {
      node = end[node] - 1;
      continue;
    }
    const row = ofCode[code[node]];
    if (node >= countedUntil[row]) {
      if (!countedUntil[row]) rows.push(row);
      countedUntil[row] = end[node];
      children[row] += weights.period(node, end[node]);
    }
    realNode[node] = isInlined[node] ? realNode[parent[node]] : node;
    const realRow = ofCode[code[realNode[node]]];
    const period = weights.period(node, node + 1);
    samples[realRow] += weights.samples(node, node + 1);
    self[realRow] += period;
    innermost[row] += period;
  }
  return { rows, children, self, innermost, samples };
}
