/** The sampled functions, the hottest first, each with the samples that fell in its own code. */
#pragma once

#include "util/select/selection.h"

struct hit {
	uint64_t offset;  // in the DSO
	uint32_t column;
	struct weight weight;
};

struct hot_function {
	const struct function *function;
	double heat;		  // the sum of its shares of the events
	VECTOR(struct hit) hits;  // in no order, and an offset may recur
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

/** Keeps those that are called one of @names. A name that none has stands for all that hold it. */
MUST_CHECK struct error *hot_functions_keep(struct hot_functions *hot,
					    const struct string_vector *names);

static inline const char *hot_event_name(const struct hot_functions *hot, size_t column)
{
	return hot->profile->events.items[hot->events.items[column]].name;
}

static inline struct weight hot_event_total(const struct hot_functions *hot, size_t column)
{
	return hot->selection->totals.items[hot->events.items[column]];
}
