// Focus, ignore and hide, which mean what the options of those names do.

/**
 * The tree of stacks without the calls that are hidden and the samples that are not shown.
 * @param {Profile} profile
 * @param {Pick<State, "focus" | "ignore" | "hide">} names of functions
 * @returns {Nodes}
 */
function prune({ tree, codes, routines }, { focus, ignore, hide }) {
  const [FOCUSED, IGNORED, HIDDEN] = [1, 2, 4];
  const marksOfCode = codes.routine.map((routine) => {
    const { name } = routines[routine];
    return (name === focus ? FOCUSED : 0) | (ignore.includes(name) ? IGNORED : 0)
      | (hide.includes(name) ? HIDDEN : 0);
  });
  const inlinedCodes = codes.routine.map((i) => Number(routines[i].kind === "inlined"));
  const total = tree.code.length;
  const [code, parent, origin, kept, heir] = [0, 0, 0, 0, 0].map(() => new Int32Array(total));
  const [marks, isInlined, lacksReal] = [0, 0, 0].map(() => new Uint8Array(total));
  let count = 1;
  heir[0] = focus ? -1 : 0;
  for (let node = 1; node < total; node++) {
    const [own, above] = [tree.code[node], tree.parent[node]];
    // If a real function is hidden, the next that was inlined in it takes its place.
    const isReal = !inlinedCodes[own] || Boolean(lacksReal[above]);
    marks[node] = marks[above] | marksOfCode[own];
    if (marksOfCode[own] & HIDDEN) {
      kept[node] = kept[above];
      lacksReal[node] = Number(isReal);
    } else {
      code[count] = own;
      parent[count] = kept[above];
      origin[count] = node;
      isInlined[count] = Number(!isReal);
      kept[node] = count++;
    }
    const isShown = kept[node] && !(marks[node] & IGNORED) && (!focus || marks[node] & FOCUSED);
    heir[node] = isShown ? kept[node] : -1;
  }
  const end = new Int32Array(count);
  for (let node = count; node--;) {
    end[node] ||= node + 1;
    end[parent[node]] ||= end[node];
  }
  return { code: code.subarray(0, count), parent, end, isInlined, origin, heir };
}
