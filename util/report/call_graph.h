/**
 * The part of a call graph that is heavy enough to show.
 *
 * A row's graph is the sum of many subtrees: one for each place where its function is first
 * entered. Adding them up in full would cost far more than printing the result, so they are walked
 * side by side instead, and a branch is dropped as soon as its sum falls below the threshold.
 */
#pragma once

#include "util/report/calltree.h"

/** The subtree that begins at one key of a node, that key included. */
struct subtree {
	uint32_t node;
	uint32_t position;  // in the tree's keys
};

/** What one finished tree adds to a graph. */
struct graph_share {
	const struct calltree *tree;
	VECTOR(struct subtree) subtrees;  // ordered by node; none is inside another
	// These chains count whole, from below the node @root, and not as a part of any subtree.
	struct calltree_ends whole;  // ordered by node
	uint32_t root;
};

struct graph_sources {
	const struct graph_share *shares;
	size_t share_count;
	const struct entry *entries;  // that the trees were weighed by
	const uint32_t *graph_keys;   // tree keys that have the same item here count as one
	size_t graph_key_count;	      // which all those items are below
};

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

/** Sums the shares. The graph holds graph keys, and equal weights go by those. */
void call_graph_build(struct call_graph *graph, const struct graph_sources *sources,
		      struct pruning pruning);
void call_graph_fini(struct call_graph *graph);

/** The least period that is shown, where @siblings is the period of a branch and its siblings. */
uint64_t pruning_threshold(struct pruning pruning, uint64_t siblings);
