/** The rows of `sched latency`: how long each thread, or all of one name, waited for a CPU. */
#pragma once

#include "util/sched/scheduling.h"

struct delay_row {
	const char *comm;  // borrowed from the schedule
	int32_t tid;	   // of the first thread
	uint64_t thread_count;
	uint64_t run_ns;  // or UNKNOWN_NS
	struct delays delays;
};

DEFINE_VECTOR(delay_rows, struct delay_row);

/** Ended by NULL. */
extern const char *const delay_sort_keys[];

/** Reads a list of those names, as their positions. */
MUST_CHECK struct error *delay_rows_parse_keys(const char *text, struct u32_vector *keys);

void delay_rows_make(struct delay_rows *rows, const struct scheduling *schedule, bool joins_names,
		     const struct u32_vector *keys);

static inline uint64_t delays_mean(const struct delays *delays)
{
	return delays->count ? delays->total_ns / delays->count : UNKNOWN_NS;
}
