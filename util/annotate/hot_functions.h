/**
 * The functions that are on a sampled stack, the hottest first, each with the samples that fell in
 * its own code or passed through one of its calls.
 *
 * All samples are numbered as a flame graph lays them out, so those below a call are a range. A
 * range that begins inside an earlier one is part of it, which is how recursion is counted once.
 */
#pragma once

#include "util/select/selection.h"

struct hit {
	uint64_t offset;  // in the DSO
	uint64_t first;	  // the number of the first of its samples
	struct weight weight;
	uint32_t column;
	bool is_own;	 // the samples fell here, and not in something that was called
	bool is_return;	 // as its frame is
};

/** Whether @hit is new to a sum that has the samples before *@counted, which it then moves on. */
static inline bool hit_is_new(const struct hit *hit, uint64_t *counted)
{
	if (hit->first < *counted)
		return false;
	*counted = hit->first + hit->weight.samples;
	return true;
}

struct hot_function {
	const struct function *function;
	double heat;	    // the sum of its shares of the events
	double total_heat;  // the same, with what it called
	bool has_own_samples;
	uint64_t counted;	  // for hit_is_new()
	VECTOR(struct hit) hits;  // in the order of their samples, a caller before its callees
};

struct hot_functions {
	const struct profile *profile;
	const struct selection *selection;
	struct u32_vector events;  // of each column: those that have samples to show
	VECTOR(struct hot_function) all;
};

/** The arguments must outlive @hot. */
void hot_functions_init(struct hot_functions *hot, const struct profile *profile,
			const struct selection *selection);
void hot_functions_fini(struct hot_functions *hot);

/** As hot_functions_init(), but without the hits, of which there is one for every stack. */
void hot_functions_rank(struct hot_functions *hot, const struct profile *profile,
			const struct selection *selection);

/** Adds the hits of @count of the ranked functions from @first on, in whatever order they now are.
 */
void hot_functions_add_hits(struct hot_functions *hot, size_t first, size_t count);

/**
 * Keeps those that are called one of @names. A name that none has stands for all that hold it.
 * Without names, it keeps those that have samples of their own. Each must reach @least_percent
 * of some event, to which the callees count for one that was named.
 */
MUST_CHECK struct error *hot_functions_keep(struct hot_functions *hot,
					    const struct string_vector *names,
					    double least_percent);

static inline const char *hot_event_name(const struct hot_functions *hot, size_t column)
{
	return hot->profile->events.items[hot->events.items[column]].name;
}

static inline struct weight hot_event_total(const struct hot_functions *hot, size_t column)
{
	return hot->selection->totals.items[hot->events.items[column]];
}
