/**
 * A path-compressed prefix tree of the chains of a profile's entries. A chain is a run of numbers,
 * called keys; what a key stands for is the caller's business.
 *
 * While it grows, the tree is only an array of keys, and a key's *position* stands for the chain
 * that ends with it. So a caller can remember any beginning of a chain, and append from there.
 * Finishing splits the keys into nodes, numbered depth first: a subtree is a range of numbers.
 */
#pragma once

#include "util/profile/items.h"

struct calltree_edge {
	uint32_t parent, key, child;
};

static inline uint64_t calltree_edge_hash(const struct calltree_edge *edge)
{
	return hash_pair(edge->parent, edge->key);
}

static inline bool calltree_edge_equal(const struct calltree_edge *a, const struct calltree_edge *b)
{
	return a->parent == b->parent && a->key == b->key;
}

DEFINE_TABLE(calltree_edges, struct calltree_edge, calltree_edge_hash, calltree_edge_equal);

/** A run of keys in which no chain ends or branches off. */
struct calltree_node {
	uint32_t first_key, length;  // in the tree's keys
	uint32_t end;		     // of its subtree
	uint32_t first_child;	     // in the tree's children; the next node's is where they stop
	struct weight total;
};

struct calltree_end {
	uint32_t at;  // a position; once the tree is finished, a node
	uint32_t entry;
};

DEFINE_VECTOR(calltree_ends, struct calltree_end);

struct calltree {
	struct u32_vector keys;	      // position 0 is the root
	struct calltree_edges forks;  // to the positions that do not directly follow their parent
	struct calltree_ends ends;    // once finished, ordered by node
	struct u32_vector splits;     // positions at which a node ends, whatever the chains do

	VECTOR(struct calltree_node)
	nodes;	// 0 is the root; past the count is one more first_child
	struct u32_vector children;
	// For each node, how many were there before it, had they been split off while appending.
	// Siblings are in this order.
	struct u32_vector serials;
};

/** While the tree grows, this marks the key that a fork leads to. All keys are below it. */
#define CALLTREE_FORK_BIT (UINT32_C(1) << 31)

void calltree_init(struct calltree *tree);
void calltree_fini(struct calltree *tree);

/** As calltree_step(), for a chain that does not simply go on at the next position. */
uint32_t calltree_fork(struct calltree *tree, uint32_t from, uint32_t key);

/** The position of the chain that goes on from position @from with @key. A new one is highest. */
static inline uint32_t calltree_step(struct calltree *tree, uint32_t from, uint32_t key)
{
	if (from && from + 1 == tree->keys.count)
		vector_push(&tree->keys, key);
	else if (!from || tree->keys.items[from + 1] != key)
		return calltree_fork(tree, from, key);
	return from + 1;
}

/** Adds the chain of @entry, which goes on from position @from with @keys. */
void calltree_append(struct calltree *tree, uint32_t from, const uint32_t *keys, size_t count,
		     uint32_t entry);

/** Makes the nodes, and weighs them by @entries. Each step must have led to an entry's chain. */
void calltree_finish(struct calltree *tree, const struct entry *entries);

static inline struct weight weight_less(struct weight weight, struct weight part)
{
	return (struct weight){ weight.samples - part.samples, weight.period - part.period };
}

static inline const uint32_t *calltree_keys(const struct calltree *tree, uint32_t node)
{
	return tree->keys.items + tree->nodes.items[node].first_key;
}

/** Loops with @child as the number of each child of @node in turn. */
#define calltree_each_child(child, tree, node)                                   \
	for (uint32_t child = (node) + 1; child < (tree)->nodes.items[node].end; \
	     child = (tree)->nodes.items[child].end)

/** The weight of the chains that end with @node. */
struct weight calltree_self(const struct calltree *tree, uint32_t node);

/** For each node, the number of keys that its chains have before it. The caller frees them. */
RETURNS_MEMORY uint32_t *calltree_depths(const struct calltree *tree);
