/**
 * The chains of a profile's entries as a prefix tree, made for summing its subtrees.
 *
 * While it grows, the tree is only an array of keys, and a key's *position* stands for the chain
 * that ends with it. So a caller can remember any beginning of a chain, and go on from there. The
 * finished tree is cut into nodes that are numbered depth first: a subtree is a range of numbers.
 */
#pragma once

#include "util/report/calltree.h"

/** A run of keys in which no chain ends or branches off. A chain's first key is a node alone. */
struct chain_node {
	uint32_t first_key, length;  // in the tree's keys
	uint32_t end;		     // of its subtree
	uint32_t first_child;	     // in the tree's children; the next node's is where they stop
	struct weight total;
};

struct chain_end {
	uint32_t at;  // a position; once the tree is finished, a node
	uint32_t entry;
};

DEFINE_VECTOR(chain_ends, struct chain_end);

struct chain_tree {
	struct u32_vector keys;	      // position 0 is the root
	struct calltree_edges forks;  // to the positions that do not directly follow their parent
	struct chain_ends ends;	      // once finished, ordered by node

	VECTOR(struct chain_node) nodes;  // 0 is the root; past the count is one more first_child
	struct u32_vector children;
};

/** While the tree grows, this marks the key that a fork leads to. All keys are below it. */
#define CHAIN_FORK_BIT (UINT32_C(1) << 31)

void chain_tree_init(struct chain_tree *tree);
void chain_tree_fini(struct chain_tree *tree);

/** As chain_tree_step(), for a chain that does not simply go on at the next position. */
uint32_t chain_tree_fork(struct chain_tree *tree, uint32_t from, uint32_t key);

/** The position of the chain that goes on from position @from with @key. A new one is highest. */
static inline uint32_t chain_tree_step(struct chain_tree *tree, uint32_t from, uint32_t key)
{
	if (from && from + 1 == tree->keys.count)
		vector_push(&tree->keys, key);
	else if (!from || tree->keys.items[from + 1] != key)
		return chain_tree_fork(tree, from, key);
	return from + 1;
}

/** Adds the chain of @entry, which goes on from position @from with @keys. */
void chain_tree_add(struct chain_tree *tree, uint32_t from, const uint32_t *keys, size_t count,
		    uint32_t entry);

/** Makes the nodes, and weighs them by @entries. Nothing can be added after that. */
void chain_tree_finish(struct chain_tree *tree, const struct entry *entries);
