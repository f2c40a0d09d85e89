/**
 * What each source line of each routine costs, by itself and through each of its calls.
 *
 * Readers take a function's inclusive cost to be the sum of the calls to it. For that to be right,
 * a sample counts only for the outermost call to each routine on its stack, and every stack is
 * called from one root, which is numbered after the last routine.
 */
#pragma once

#include "util/select/subject.h"

#define NO_CALLEE UINT32_MAX

struct line_cost {
	uint32_t routine, callee;
	const char *file;  // or NULL
	uint32_t line;

	uint32_t row;  // in the periods
	uint64_t samples;
};

struct callgrind_costs {
	struct u32_vector events;	 // those that are shown
	VECTOR(struct line_cost) lines;	 // by routine, file, line and callee
	struct u64_vector periods;	 // rows that have one for each of the events
};

void callgrind_costs_init(struct callgrind_costs *costs, const struct subject *subject);
void callgrind_costs_fini(struct callgrind_costs *costs);
