/**
 * The counts that `perf stat record` stored. They come in *rounds*: one for the whole run, or one
 * for each interval. A round has a count of each event for each group of CPUs or threads.
 */
#pragma once

#include "util/query/query.h"

enum count_grouping {
	COUNTS_AS_RECORDED,
	COUNTS_IN_ALL,
	COUNTS_BY_CPU,
	COUNTS_BY_CORE,
	COUNTS_BY_DIE,
	COUNTS_BY_SOCKET,
	COUNTS_BY_NODE,
	COUNTS_BY_THREAD,
};

enum count_state {
	COUNT_IS_UNSUPPORTED,
	COUNT_IS_MISSING,  // the counter never ran
	COUNT_IS_KNOWN,
};

struct count {
	const struct event *event;
	const char *group;  // such as CPU0 or S0-D0-C1; "" for all
	uint64_t cpu_count;
	enum count_state state;
	double value;  // in the unit, and scaled up to all of the time that it was enabled
	const char *unit;
	bool has_fraction;
	uint64_t enabled_ns, running_ns;
	const struct metric *metric;  // or NULL
	double metric_value;
};

struct round {
	VECTOR(struct count) counts;  // in the order that they are shown in
	enum count_grouping grouping;
	bool is_interval, is_first;
	uint64_t time_ns, length_ns;  // its end, from the start of the run
};

struct count_options {
	enum count_grouping grouping;
	void (*observe)(void *observer, const struct round *round);
	void *observer;
};

/** Follows query_samples(). Fails if there is no round. */
MUST_CHECK struct error *counts_read(const struct answer *answer,
				     const struct count_options *options);
