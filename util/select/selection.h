/** The entries of a profile that are to be shown, and the totals that they are measured against. */
#pragma once

#include <regex.h>

#include "util/profile/profile.h"
#include "util/select/filter.h"

struct selection_options {
	const struct filter *filter;
	bool relative;		// totals count only what is shown
	bool hide_unresolved;	// samples without a symbol count for nothing
	uint64_t skip_inner;	// charge each sample to this caller, or to its outermost
	const regex_t *parent;	// or NULL
	uint64_t max_stack;	// how many of the innermost frames may be a parent; 0 for all
	bool exclude_other;	// hide samples that have no parent
	uint32_t only_event;	// its position plus 1; 0 for all
	bool may_borrow;	// the profile's entries, if neither will change while it is used
};

struct selection {
	VECTOR(struct entry) entries;  // with --skip-inner, two of them may be equal
	bool borrows_entries;
	VECTOR(struct weight) totals;	   // for each event
	VECTOR(struct weight) shown;	   // the same, of the entries alone
	VECTOR(frame_id) parent_of_stack;  // empty without a parent pattern
};

void selection_request(const struct selection_options *options, struct request *request);

/** Sets *@event, which is 0, to the position plus 1 of the event called @name, unless that is NULL.
 */
MUST_CHECK struct error *selection_find_event(const struct profile *profile, const char *name,
					      uint32_t *event);

/** Keeps only the event called @name, with or without its modifiers; all if @name is NULL. */
MUST_CHECK struct error *selection_choose_event(struct selection_options *options,
						const struct profile *profile, const char *name);

void selection_init(struct selection *selection, const struct profile *profile,
		    const struct selection_options *options);
void selection_fini(struct selection *selection);

/** The innermost frame of the entry's stack whose symbol matches the parent pattern, or none. */
static inline frame_id selection_parent(const struct selection *selection,
					const struct entry *entry)
{
	return selection->parent_of_stack.count ? selection->parent_of_stack.items[entry->stack.n]
						: (frame_id){ 0 };
}
