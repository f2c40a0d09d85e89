#include "util/report/chain_tree.h"

void chain_tree_init(struct chain_tree *tree)
{
	*tree = (struct chain_tree){ 0 };
	vector_push(&tree->keys, 0);
}

void chain_tree_fini(struct chain_tree *tree)
{
	vector_fini(&tree->keys);
	calltree_edges_fini(&tree->forks);
	vector_fini(&tree->ends);
	vector_fini(&tree->nodes);
	vector_fini(&tree->children);
}

uint32_t chain_tree_fork(struct chain_tree *tree, uint32_t from, uint32_t key)
{
	struct calltree_edge fork = { from, key, tree->keys.count };
	uint32_t position = calltree_edges_upsert(&tree->forks, &fork)->child;

	if (tree->keys.count >= CHAIN_FORK_BIT)
		alloc_fail();
	if (position == tree->keys.count)
		vector_push(&tree->keys, key | CHAIN_FORK_BIT);
	return position;
}

void chain_tree_add(struct chain_tree *tree, uint32_t from, const uint32_t *keys, size_t count,
		    uint32_t entry)
{
	for (size_t i = 0; i < count; i++)
		from = chain_tree_step(tree, from, keys[i]);
	vector_push(&tree->ends, (struct chain_end){ from, entry });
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

static struct cuts *find_cuts(const struct chain_tree *tree)
{
	size_t words = tree->keys.count / 32 + 1;
	struct cuts *cuts = xcalloc(words, sizeof(*cuts));

	cut_after(cuts, tree->keys.count - 1);
	vector_each(end, &tree->ends)
		cut_after(cuts, end->at);
	vector_each(fork, &tree->forks) {
		cut_after(cuts, fork->parent);
		cut_after(cuts, fork->child - 1);
		if (!fork->parent)
			cut_after(cuts, fork->child);
	}
	for (size_t i = 1; i < words; i++)
		cuts[i].before = cuts[i - 1].before + __builtin_popcount(cuts[i - 1].bits);
	return cuts;
}

/** A node, before it has its place. */
struct span {
	uint32_t parent;
	uint32_t size;	      // of its subtree
	uint32_t number;      // depth first
	uint32_t next_child;  // the number that its next child gets
};

static struct span *number_spans(struct chain_tree *tree, const struct cuts *cuts, uint32_t count)
{
	struct span *spans = xreallocarray(NULL, count, sizeof(*spans));

	for (uint32_t i = 0; i < count; i++)
		spans[i] = (struct span){ .parent = i - 1, .size = 1, .next_child = 1 };
	vector_each(fork, &tree->forks) {
		spans[span_at(cuts, fork->child)].parent = span_at(cuts, fork->parent);
		tree->keys.items[fork->child] = fork->key;
	}
	calltree_edges_fini(&tree->forks);
	for (uint32_t i = count - 1; i; i--)
		spans[spans[i].parent].size += spans[i].size;
	for (uint32_t i = 1; i < count; i++) {
		spans[i].number = spans[spans[i].parent].next_child;
		spans[i].next_child = spans[i].number + 1;
		spans[spans[i].parent].next_child += spans[i].size;
	}
	return spans;
}

static void place_nodes(struct chain_tree *tree)
{
	AUTO_FREE struct cuts *cuts = find_cuts(tree);
	uint32_t count = span_at(cuts, tree->keys.count), first_key = 0;
	AUTO_FREE struct span *spans = number_spans(tree, cuts, count);
	const struct span *span = spans;

	vector_reserve(&tree->nodes, count + 1);
	tree->nodes.count = count;
	for (uint32_t word = 0; first_key < tree->keys.count; word++) {
		for (uint32_t bits = cuts[word].bits; bits; bits &= bits - 1, span++) {
			uint32_t end_key = word * 32 + __builtin_ctz(bits) + 1;

			tree->nodes.items[span->number] =
				(struct chain_node){ first_key, end_key - first_key,
						     .end = span->number + span->size };
			first_key = end_key;
		}
	}
	vector_each(end, &tree->ends)
		end->at = spans[span_at(cuts, end->at)].number;
}

/** A counting sort, which borrows each node's first_child. */
static void weigh_and_sort_ends(struct chain_tree *tree, const struct entry *entries)
{
	struct chain_node *nodes = tree->nodes.items;
	struct chain_ends sorted = { 0 };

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

static void link_children(struct chain_tree *tree)
{
	struct chain_node *nodes = tree->nodes.items;
	uint32_t next = tree->nodes.count - 1;

	vector_resize(&tree->children, next);
	nodes[tree->nodes.count].first_child = next;
	for (uint32_t node = tree->nodes.count; node--;) {
		for (uint32_t child = node + 1; child < nodes[node].end; child = nodes[child].end) {
			weight_add(&nodes[node].total, nodes[child].total);
			next--;
		}
		nodes[node].first_child = next;
		for (uint32_t child = node + 1, i = next; child < nodes[node].end;
		     child = nodes[child].end)
			tree->children.items[i++] = child;
	}
}

void chain_tree_finish(struct chain_tree *tree, const struct entry *entries)
{
	place_nodes(tree);
	weigh_and_sort_ends(tree, entries);
	link_children(tree);
}
