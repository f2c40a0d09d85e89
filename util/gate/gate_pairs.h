/** What the gate does otherwise when the runs were made in pairs. */
#pragma once

#include "util/gate/gate_origin.h"

/** Finds the pairs among the @runs of a comparison's @profile, if most of them are in pairs. */
void find_pairs(struct distinct_runs *runs, const struct profile *profile);

/**
 * Takes the path of a @row from the runs that were made for their stacks, if there are any.
 * @periods are the row's in each run.
 */
void find_path_in_pairs(struct judged_row *row, struct origin_query query, const uint64_t *periods,
			const struct weight *totals, struct arena *arena);

void doubt_pairs(struct gate *gate, const struct judged_event *event);

bool is_timing_name(const char *name);
