/**
 * A path-compressed prefix tree of weighted chains. A chain is a run of numbers, called keys, which
 * callers gather in a reusable cursor; what a key stands for is their business.
 *
 * Appending a chain follows it down the tree, and splits a node where the chain leaves it or ends.
 */
#pragma once

#include "util/profile/items.h"

struct calltree_node {
	uint32_t first_key, length;  // in the tree's keys
	uint32_t parent;
	uint32_t first_child, next_sibling;  // 0 for none
	struct weight self;		     // of the chains that end with this node
	struct weight total;		     // of those that end here or below
};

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

struct calltree {
	VECTOR(struct calltree_node) nodes;  // 0 is the root, which has no keys
	struct u32_vector keys;
	struct calltree_edges edges;
};

void calltree_init(struct calltree *tree);
void calltree_fini(struct calltree *tree);

/**
 * Adds @weight to the chain that goes on from the end of node @from with @keys, and returns the
 * node where it ends. A node's number stands for the same chain for good, however the node is
 * split.
 */
uint32_t calltree_append(struct calltree *tree, uint32_t from, const uint32_t *keys, size_t count,
			 struct weight weight);

/** Fills in the children, siblings and totals. Nothing can be added after that. */
void calltree_finish(struct calltree *tree);

/**
 * Walks a finished tree depth first without a stack. Start with {0, false}; every node but the root
 * is then entered, and later left.
 */
struct calltree_walk {
	uint32_t node;
	bool leaving;
};

static inline bool calltree_step(const struct calltree *tree, struct calltree_walk *walk)
{
	const struct calltree_node *node = &tree->nodes.items[walk->node];
	uint32_t next = walk->leaving ? node->next_sibling : node->first_child;

	if (next)
		*walk = (struct calltree_walk){ next, false };
	else
		*walk = (struct calltree_walk){ walk->leaving ? node->parent : walk->node, true };
	return walk->node;
}

static inline const uint32_t *calltree_keys(const struct calltree *tree, uint32_t node)
{
	return tree->keys.items + tree->nodes.items[node].first_key;
}
