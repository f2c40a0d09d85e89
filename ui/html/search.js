// Which rows a search finds, and how much of the profile they account for.

/**
 * Plain text is sought anywhere and in either case, "text" is a whole name, /text/ a pattern.
 * @param {string} query
 * @param {Key} key
 * @returns {boolean[] | null} for each row; null without a query
 * @throws {SyntaxError}
 */
function findRows(query, { names }) {
  if (!query) return null;
  const inner = query.slice(1, -1);
  if (/^".+"$/.test(query)) return names.map((name) => name === inner);
  if (/^\/.+\/$/.test(query)) {
    const pattern = new RegExp(inner);
    return names.map((name) => pattern.test(name));
  }
  const lower = query.toLowerCase();
  return names.map((name) => name.toLowerCase().includes(lower));
}

/**
 * The period of the stacks that hold any row found.
 * @param {Weights} weights
 * @param {Key} key
 * @param {boolean[]} found
 */
function foundPeriod(weights, { ofCode }, found) {
  const { code, end } = weights.profile.nodes;
  let period = 0;
  for (let node = 1; node < code.length; node++) {
    if (!found[ofCode[code[node]]]) continue;
    period += weights.period(node, end[node]);
    node = end[node] - 1;
  }
  return period;
}
