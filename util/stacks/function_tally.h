/** The sums behind function_costs.h, in no order. Parts of the stacks are added up side by side. */
#pragma once

#include "util/stacks/function_costs.h"

struct function_tally {
	size_t columns;
	VECTOR(struct function_cost) costs;  // by routine, then by column
	struct u64_map calls;		     // keyed by call_key()
	VECTOR(struct weight) call_weights;  // by position among the calls, then by column
	struct arena *shares;  // one for each part, holding the stacks that were cut down
	size_t part_count;
};

static inline uint64_t call_key(uint32_t caller, uint32_t callee)
{
	return (uint64_t)caller << 32 | callee;
}

struct function_tally *function_tally_new(const struct distinct_stacks *stacks,
					  const struct u32_vector *event_of_column,
					  const struct function_cost_options *options);
void function_tally_free(struct function_tally *tally);
