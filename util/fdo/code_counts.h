/**
 * What is known of how often the code of one binary ran, by offset in its file. Profiles for
 * compilers are made of this alone, whether it came from samples, branch stacks or a trace. Zeroed
 * counts are empty.
 */
#pragma once

#include "util/base/table.h"

/** The end of a branch that lies in other code. */
#define OFFSET_OUTSIDE UINT64_MAX

/** A taken branch; or a *range*, whose instructions ran one after the other, both ends included. */
struct code_edge {
	uint64_t from, to;
	uint64_t count, mispredictions;
};

static inline uint64_t code_edge_hash(const struct code_edge *edge)
{
	return hash_pair(edge->from, edge->to);
}

static inline bool code_edge_equal(const struct code_edge *a, const struct code_edge *b)
{
	return a->from == b->from && a->to == b->to;
}

DEFINE_TABLE(code_edges, struct code_edge, code_edge_hash, code_edge_equal);

/** Either samples, or ranges and branches. */
struct code_counts {
	struct u64_map samples;
	struct code_edges ranges, branches;
};

static inline void code_edges_add(struct code_edges *edges, struct code_edge more)
{
	struct code_edge *edge =
		code_edges_upsert(edges, &(struct code_edge){ .from = more.from, .to = more.to });

	edge->count += more.count;
	edge->mispredictions += more.mispredictions;
}

static inline void code_counts_fini(struct code_counts *counts)
{
	u64_map_fini(&counts->samples);
	code_edges_fini(&counts->ranges);
	code_edges_fini(&counts->branches);
}
