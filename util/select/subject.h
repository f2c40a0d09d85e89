/** A profile and the choices of what to show of it: what exporters and viewers are given. */
#pragma once

#include "util/base/diagnostics.h"
#include "util/profile/timeline.h"
#include "util/select/routines.h"
#include "util/select/selection.h"

struct subject {
	struct profile profile;
	struct selection selection;  // walk its entries, not the profile's
	struct routines routines;
	struct timeline timeline;  // if the request keeps one
	const char *title;	   // the base names of the inputs
	/** NULL without a baseline. With one, events come in pairs, the baseline's first. */
	const char *base_title;
	unsigned jobs;
	struct diagnostics *diagnostics;
};

static inline bool subject_is_baseline(const struct subject *subject, uint32_t event)
{
	return subject->base_title && event % 2 == 0;
}

/** The baseline's counterpart of @event. */
static inline uint32_t subject_base_event(uint32_t event)
{
	return event - 1;
}

/** Whether any entry of @event is shown. */
bool subject_shows_event(const struct subject *subject, uint32_t event);

/**
 * For a view that holds one event: the first that is shown, or else the first. Warns if that
 * leaves others out. It is never the baseline's.
 */
uint32_t subject_only_event(const struct subject *subject);

/** Begins on the samples of the selection's entries. */
static inline void subject_read_timeline(const struct subject *subject,
					 struct timeline_reader *reader)
{
	timeline_reader_init(reader, &subject->timeline, &subject->profile,
			     subject->selection.entries.items, subject->selection.entries.count);
}

void subject_fini(struct subject *subject);
