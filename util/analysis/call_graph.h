/**
 * The part of a call graph that is heavy enough to show.
 *
 * A row's graph is the sum of many subtrees: one for each place where its function is first
 * entered. Adding them up in full would cost far more than printing the result, so they are walked
 * side by side instead, and a branch is dropped as soon as its sum falls below the threshold.
 */
#pragma once

#include "util/analysis/calltree.h"

/** The subtree that begins at one key of a node, that key included. */
struct tip {
	const struct calltree *tree;  // finished
	uint32_t node, position;
};

DEFINE_VECTOR(tips, struct tip);

struct pruning {
	double percent;		 // a branch below this is dropped
	uint64_t total;		 // the period that this is a percentage of,
	bool of_siblings;	 // unless it is that of the branch and its siblings
	uint64_t most_siblings;	 // 0 for no limit
};

/** A run of frames in which no chain ends or branches off. */
struct graph_node {
	uint32_t first_key, length;  // in the graph's keys
	uint32_t depth;		     // 0 for a root
	bool is_last;		     // of the siblings that are shown
	struct weight self, total;
	struct weight siblings;	 // the total of it and all its siblings, shown or not
	struct weight hidden;	 // of the siblings that are not shown
};

struct call_graph {
	VECTOR(struct graph_node) nodes;  // depth first, the heaviest sibling first
	struct u32_vector keys;
};

/**
 * Sums the subtrees at @roots. Tree keys that have the same item in @graph_keys count as one, and
 * the graph holds those items, which are all below @graph_key_count. Equal weights go by key.
 */
void call_graph_build(struct call_graph *graph, const struct tips *roots,
		      const uint32_t *graph_keys, size_t graph_key_count, struct pruning pruning);
void call_graph_fini(struct call_graph *graph);

/** Adds a tip for each child of @node. */
void tips_add_children(struct tips *tips, const struct calltree *tree, uint32_t node);

/** The least period that is shown, where @siblings is the period of a branch and its siblings. */
uint64_t pruning_threshold(struct pruning pruning, uint64_t siblings);
