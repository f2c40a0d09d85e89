#include "util/report/calltree.h"

void calltree_init(struct calltree *tree)
{
	*tree = (struct calltree){ 0 };
	vector_push(&tree->keys, 0);
}

void calltree_fini(struct calltree *tree)
{
	vector_fini(&tree->keys);
	calltree_edges_fini(&tree->forks);
	vector_fini(&tree->ends);
	vector_fini(&tree->splits);
	vector_fini(&tree->serials);
	vector_fini(&tree->nodes);
	vector_fini(&tree->children);
}

uint32_t calltree_fork(struct calltree *tree, uint32_t from, uint32_t key)
{
	struct calltree_edge fork = { from, key, tree->keys.count };
	uint32_t position = calltree_edges_upsert(&tree->forks, &fork)->child;

	assert(from < tree->keys.count && key < CALLTREE_FORK_BIT);
	if (tree->keys.count >= CALLTREE_FORK_BIT)
		alloc_fail();
	if (position == tree->keys.count)
		vector_push(&tree->keys, key | CALLTREE_FORK_BIT);
	return position;
}

void calltree_append(struct calltree *tree, uint32_t from, const uint32_t *keys, size_t count,
		     uint32_t entry)
{
	for (size_t i = 0; i < count; i++)
		from = calltree_step(tree, from, keys[i]);
	vector_push(&tree->ends, (struct calltree_end){ from, entry });
}

/** Of 32 positions: those that are the last of a node, and how many nodes end before them all. */
struct cuts {
	uint32_t bits, before;
};

static void cut_after(struct cuts *cuts, uint32_t position)
{
	cuts[position / 32].bits |= UINT32_C(1) << position % 32;
}

/** Counts nodes in the order of their positions, in which a parent comes before its children. */
static uint32_t span_at(const struct cuts *cuts, uint32_t position)
{
	struct cuts word = cuts[position / 32];

	return word.before + __builtin_popcount(word.bits & ((UINT32_C(1) << position % 32) - 1));
}

static struct cuts *find_cuts(const struct calltree *tree)
{
	size_t words = tree->keys.count / 32 + 1;
	struct cuts *cuts = xcalloc(words, sizeof(*cuts));

	cut_after(cuts, 0);
	vector_each(end, &tree->ends)
		cut_after(cuts, end->at);
	vector_each(fork, &tree->forks)
		cut_after(cuts, fork->parent);
	vector_each(split, &tree->splits)
		cut_after(cuts, *split);
	for (size_t i = 1; i < words; i++)
		cuts[i].before = cuts[i - 1].before + __builtin_popcount(cuts[i - 1].bits);
	return cuts;
}

/** A node, before it has its place. */
struct span {
	uint32_t parent;
	uint32_t size;	      // of its subtree
	uint32_t number;      // depth first; at first, counted from its parent's
	uint32_t next_child;  // the number that its next child gets, counted from its own
	uint32_t serial;
};

/** Makes span @i the next child of its parent, unless it has its place. */
static inline void place_span(struct span *spans, uint32_t i, uint32_t *serial)
{
	if (!i || spans[i].serial)
		return;
	spans[i].serial = ++*serial;
	spans[i].number = spans[spans[i].parent].next_child;
	spans[spans[i].parent].next_child += spans[i].size;
}

static struct span *number_spans(struct calltree *tree, const struct cuts *cuts, uint32_t count)
{
	struct span *spans = xreallocarray(NULL, count, sizeof(*spans));
	const struct calltree_edge *forks = tree->forks.items;
	uint32_t serial = 0, next = 0;

	for (uint32_t i = 0; i < count; i++)
		spans[i] = (struct span){ .parent = i - 1, .size = 1, .next_child = 1 };
	vector_each(fork, &tree->forks) {
		spans[span_at(cuts, fork->child)].parent = span_at(cuts, fork->parent);
		tree->keys.items[fork->child] = fork->key;
	}
	for (uint32_t i = count - 1; i; i--) {
		assert(spans[i].parent < i);
		spans[spans[i].parent].size += spans[i].size;
	}
	// New keys have the highest positions, which tells the forks that each chain made.
	vector_each(end, &tree->ends) {
		for (; next < tree->forks.count && forks[next].child <= end->at; next++)
			place_span(spans, spans[span_at(cuts, forks[next].child)].parent, &serial);
		place_span(spans, span_at(cuts, end->at), &serial);
	}
	vector_each(split, &tree->splits)
		place_span(spans, span_at(cuts, *split), &serial);
	calltree_edges_fini(&tree->forks);
	for (uint32_t i = 1; i < count; i++)
		spans[i].number += spans[spans[i].parent].number;
	return spans;
}

static void place_nodes(struct calltree *tree)
{
	AUTO_FREE struct cuts *cuts = find_cuts(tree);
	uint32_t count = span_at(cuts, tree->keys.count), first_key = 0;
	AUTO_FREE struct span *spans = number_spans(tree, cuts, count);
	const struct span *span = spans;

	vector_reserve(&tree->nodes, count + 1);
	tree->nodes.count = count;
	vector_resize(&tree->serials, count);
	for (uint32_t word = 0; first_key < tree->keys.count; word++) {
		for (uint32_t bits = cuts[word].bits; bits; bits &= bits - 1, span++) {
			uint32_t end_key = word * 32 + __builtin_ctz(bits) + 1;

			tree->nodes.items[span->number] =
				(struct calltree_node){ first_key, end_key - first_key,
							.end = span->number + span->size };
			tree->serials.items[span->number] = span->serial;
			first_key = end_key;
		}
	}
	vector_each(end, &tree->ends)
		end->at = spans[span_at(cuts, end->at)].number;
}

/** A counting sort, which borrows each node's first_child. */
static void weigh_and_sort_ends(struct calltree *tree, const struct entry *entries)
{
	struct calltree_node *nodes = tree->nodes.items;
	struct calltree_ends sorted = { 0 };

	vector_reserve(&sorted, tree->ends.count);
	vector_each(end, &tree->ends) {
		nodes[end->at].first_child++;
		weight_add(&nodes[end->at].total, entries[end->entry].weight);
	}
	vector_each(node, &tree->nodes) {
		sorted.count += node->first_child;
		node->first_child = sorted.count - node->first_child;
	}
	vector_each(end, &tree->ends)
		sorted.items[nodes[end->at].first_child++] = *end;
	vector_fini(&tree->ends);
	tree->ends = sorted;
}

static void link_children(struct calltree *tree)
{
	struct calltree_node *nodes = tree->nodes.items;
	uint32_t next = tree->nodes.count - 1;

	vector_resize(&tree->children, next);
	nodes[tree->nodes.count].first_child = next;
	for (uint32_t node = tree->nodes.count; node--;) {
		calltree_each_child(child, tree, node) {
			weight_add(&nodes[node].total, nodes[child].total);
			next--;
		}

		uint32_t i = nodes[node].first_child = next;

		calltree_each_child(child, tree, node)
			tree->children.items[i++] = child;
	}
}

void calltree_finish(struct calltree *tree, const struct entry *entries)
{
	assert(!tree->nodes.count);
	place_nodes(tree);
	weigh_and_sort_ends(tree, entries);
	link_children(tree);
}

struct weight calltree_self(const struct calltree *tree, uint32_t node)
{
	struct weight self = tree->nodes.items[node].total;

	calltree_each_child(child, tree, node)
		self = weight_less(self, tree->nodes.items[child].total);
	return self;
}

uint32_t *calltree_depths(const struct calltree *tree)
{
	uint32_t *depths = xcalloc(tree->nodes.count, sizeof(*depths));

	for (uint32_t node = 1; node < tree->nodes.count; node++)
		calltree_each_child(child, tree, node)
			depths[child] = depths[node] + tree->nodes.items[node].length;
	return depths;
}
