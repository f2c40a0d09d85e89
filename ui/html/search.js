// How much of the profile the rows that a search finds account for.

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
