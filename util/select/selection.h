/** The entries of a profile that are to be shown, and the totals that they are measured against. */
#pragma once

#include "util/select/filter.h"

struct selection_options {
	const struct filter *filter;
	const bool *events;  // for each, whether it is wanted; NULL for all
	bool may_borrow;     // the profile's entries, if neither will change while it is used
};

struct selection {
	VECTOR(struct entry) entries;  // if inner frames were skipped, two of them may be equal
	bool borrows_entries;
	VECTOR(struct weight) totals;	    // for each event
	VECTOR(struct weight) shown;	    // the same, of the entries alone
	struct u64_vector latencies;	    // the totals of entry_latency()
	struct u32_vector parent_of_stack;  // frames; empty without a parent pattern
	const struct filter *of_rows;	    // NULL unless filter_names_callers()
};

/** Sets @event to the position, plus 1, of the event that @name means, unless that is NULL. */
MUST_CHECK struct error *selection_find_event(const struct profile *profile, const char *name,
					      uint32_t *event);

/** Sets @result, in @arena, to whether @list names each event, unless @list is NULL. */
MUST_CHECK struct error *selection_find_events(const struct profile *profile, const char *list,
					       struct arena *arena, const bool **result);

/** The filter's times, CPUs and labels were applied as @profile was read. This does the rest. */
void selection_init(struct selection *selection, const struct profile *profile,
		    const struct selection_options *options);
void selection_fini(struct selection *selection);

/** Whether @site may have a row: always, unless the filter names callers, and not this one. */
bool selection_has_site(const struct selection *selection, const struct profile *profile,
			struct site site);

/** Its position; or -1, also if it is a text that the user gave. */
ptrdiff_t selection_parallelism_label(const struct profile *profile);

/** The entry's period, shared among the threads that were running. */
static inline uint64_t entry_latency(const struct profile *profile, const struct entry *entry,
				     ptrdiff_t parallelism_label)
{
	uint64_t threads = profile_label(profile, entry->labels, parallelism_label);

	return threads == LABEL_ABSENT ? 0 : entry->weight.period / max_u64(threads, 1);
}

/** The innermost frame of the entry's stack whose symbol matches the parent pattern, or none. */
static inline frame_id selection_parent(const struct selection *selection,
					const struct entry *entry)
{
	return (frame_id){ selection->parent_of_stack.count
				   ? selection->parent_of_stack.items[entry->stack.n]
				   : 0 };
}
