/** Finds the tests of a filter that match nothing in the input, and the names that were meant. */
#pragma once

#include "util/select/filter.h"

/** Set the filter and zero the rest. Then show it what the input has, and have it warn. */
struct misses {
	const struct filter *filter;
	uint32_t met, met_by_leaves;  // marks
	struct interner names[FILTER_KINDS];
};

void misses_see_task(struct misses *misses, const char *comm, int32_t pid, int32_t tid);

/** @lines are the frame's, innermost first. */
void misses_see_frame(struct misses *misses, struct frame_names names,
		      const struct source_line *lines, size_t line_count, bool is_leaf);

void misses_see_profile(struct misses *misses, const struct profile *profile);

/** Warns of each of the @tests that has matched nothing, and returns whether there was one. */
bool misses_warn(const struct misses *misses, uint32_t tests, struct diagnostics *diagnostics);
void misses_fini(struct misses *misses);
