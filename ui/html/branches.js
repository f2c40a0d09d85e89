// Call trees in either direction. A branch finds its children when they are first asked for.

/**
 * @param {{period: number, samples: number, self: number}} cost
 * @param {Weights} weights
 * @param {number} first
 * @param {number} end
 * @param {boolean} ownsFirst
 */
function addCost(cost, weights, first, end, ownsFirst) {
  cost.samples += weights.samples(first, end);
  cost.period += weights.period(first, end);
  if (ownsFirst) cost.self += weights.period(first, first + 1);
}

/** A routine, reached by one path. It stands for several nodes of the profile's tree. */
class Branch {
  /**
   * @param {Weights} weights
   * @param {(branch: Branch) => void} grow adds the children
   * @param {Branch | null} parent
   * @param {number} routine -1 for the root
   */
  constructor(weights, grow, parent = null, routine = -1) {
    this.weights = weights;
    this.grow = grow;
    this.parent = parent;
    this.routine = routine;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.period = 0;
    this.samples = 0;
    this.self = 0;
    this.base = { period: 0, samples: 0, self: 0 };
    /** The heaviest of its nodes, and that one's period. */
    this.example = { node: 0, period: -1 };
    /** @type {number[]} pairs: a node, and the node whose cost came to it */
    this.members = [];
    /** @type {Map<number, Branch>} */
    this.byRoutine = new Map();
    /** @type {Branch[] | null} */
    this.sorted = null;
  }

  /**
   * Charges the nodes from `origin` up to `end` to the child for the routine of `node`.
   * @param {number} node
   * @param {number} origin
   * @param {number} end
   */
  charge(node, origin, end) {
    const { weights } = this;
    if (!weights.has(origin, end) && !weights.base?.has(origin, end)) return;
    const routine = weights.profile.codes.routine[weights.profile.nodes.code[node]];
    let child = this.byRoutine.get(routine);
    if (!child) this.byRoutine.set(routine, child = new Branch(weights, this.grow, this, routine));
    child.members.push(node, origin);
    child.add(origin, end, node === origin);
    const period = weights.period(origin, end);
    if (period > child.example.period) child.example = { node, period };
  }

  /**
   * Adds the cost of the nodes from `first` up to `end`, on each side.
   * @param {number} first
   * @param {number} end
   * @param {boolean} ownsFirst
   */
  add(first, end, ownsFirst) {
    addCost(this, this.weights, first, end, ownsFirst);
    if (this.weights.base) addCost(this.base, this.weights.base, first, end, ownsFirst);
  }

  get change() {
    return this.weights.change(this.period, this.base.period);
  }

  /** The heaviest first. */
  get children() {
    if (!this.sorted) {
      this.grow(this);
      this.members = [];
      this.sorted = [...this.byRoutine.values()].sort((a, b) =>
        b.period - a.period || b.base.period - a.base.period || a.routine - b.routine);
    }
    return this.sorted;
  }

  /** The tags of the routines that lead here, which name the same branch under another filter. */
  get path() {
    const { routines } = this.weights.profile;
    const tags = [];
    /** @type {Branch} */
    let at = this;
    for (; at.parent; at = at.parent) tags.push(routineTag(routines[at.routine]));
    return tags.reverse().join(".");
  }

  /**
   * The branch that a path leads to, or the last on the way that is there.
   * @param {string} path
   * @param {(branch: Branch) => unknown} isThere
   */
  follow(path, isThere = () => true) {
    const { routines } = this.weights.profile;
    /** @type {Branch} */
    let at = this;
    for (const tag of path ? path.split(".") : []) {
      const next = at.children.find(({ routine }) => routineTag(routines[routine]) === tag);
      if (!next || !isThere(next)) break;
      at = next;
    }
    return at;
  }

  /** @param {number} routine */
  child(routine) {
    return this.children.length ? this.byRoutine.get(routine) : undefined;
  }
}

/**
 * @param {Weights} weights
 * @param {(branch: Branch) => void} grow
 */
function newRoot(weights, grow) {
  const root = new Branch(weights, grow);
  root.add(0, weights.profile.nodeCount, false);
  return root;
}

/**
 * Gives `root` a child for each routine found, with all its calls but the recursive ones.
 * @param {Branch} root
 * @param {boolean[]} found
 */
function chargeFound(root, found) {
  const { nodes: { code, end }, codes } = root.weights.profile;
  const countedUntil = new Int32Array(found.length);
  for (let node = 1; node < code.length; node++) {
    const routine = codes.routine[code[node]];
    if (!found[routine] || node < countedUntil[routine]) continue;
    countedUntil[routine] = end[node];
    root.charge(node, node, end[node]);
  }
}

/**
 * Callees, starting from the outermost frames or from the routines found.
 * @param {Weights} weights
 * @param {boolean[] | null} found
 */
function topDown(weights, found) {
  const { end } = weights.profile.nodes;
  const root = newRoot(weights, (branch) => {
    for (let i = 0; i < branch.members.length; i += 2) {
      const node = branch.members[i];
      for (let callee = node + 1; callee < end[node]; callee = end[callee]) {
        branch.charge(callee, callee, end[callee]);
      }
    }
  });
  if (found) chargeFound(root, found);
  else root.members.push(0, 0);
  return root;
}

/**
 * Callers, starting from where the samples fell or from the routines found.
 * @param {Weights} weights
 * @param {boolean[] | null} found
 */
function bottomUp(weights, found) {
  const { parent, end } = weights.profile.nodes;
  const root = newRoot(weights, (branch) => {
    for (let i = 0; i < branch.members.length; i += 2) {
      const caller = parent[branch.members[i]];
      const origin = branch.members[i + 1];
      if (caller) branch.charge(caller, origin, found ? end[origin] : origin + 1);
    }
  });
  if (found) chargeFound(root, found);
  else for (let node = 1; node < end.length; node++) root.charge(node, node, node + 1);
  return root;
}
