/** A profile together with the choices of what to show of it: what exporters and viewers are given.
 */
#pragma once

#include "util/analysis/routines.h"
#include "util/analysis/selection.h"
#include "util/base/diagnostics.h"

struct subject {
	struct profile profile;
	struct selection selection;  // walk its entries, not the profile's
	struct routines routines;
	const char *title;  // the base names of the inputs
	unsigned jobs;
	struct diagnostics *diagnostics;
};

/** Whether any entry of @event is shown. */
bool subject_shows_event(const struct subject *subject, uint32_t event);

/**
 * For a view that holds one event: the first that is shown, or 0 if none is. Warns if that leaves
 * others out.
 */
uint32_t subject_only_event(const struct subject *subject);

void subject_fini(struct subject *subject);
