/**
 * Bounds the memory of a comparison that keeps its runs apart. Once a side has its fill of runs,
 * further ones are dealt out among those in turn. Means of such pools show the noise as runs do.
 */
#pragma once

#include "util/compare/comparison.h"

/** A zeroed one is ready, and pools nothing. */
struct run_pool {
	size_t most;  // runs of a side
	struct diagnostics *diagnostics;

	struct runs given;
	struct u64_map known;	// sides and identities
	struct interner names;	// of the runs that take in others, on the side that is being read
	size_t first_of_side;	// in `given`
	struct u64_map sizes;	// by side and identity
};

enum pooling {
	HAS_OWN_RUNS,
	ALL_POOLED,    // so the input may be added to an earlier one
	ALL_REPEATED,  // so nothing is left of it
};

/** Drops the runs that the side has had, and relabels those that are pooled. Sides come in order.
 */
enum pooling run_pool_add(struct run_pool *pool, struct comparison_input *input);

/** Tells the @comparison of those inputs which runs it was given, and how many each run holds. */
void run_pool_finish(struct run_pool *pool, struct comparison *comparison);
void run_pool_fini(struct run_pool *pool);
