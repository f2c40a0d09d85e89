/** A recording counts once, however many of the inputs are copies of it or were stored from it. */
#pragma once

#include "util/query/source.h"

/** It starts zeroed. */
struct repeats {
	struct run_parts seen;	// on this side
	uint32_t side;
	size_t count;
	const char *repeating, *repeated;  // the first such pair
};

/**
 * Takes out of the profile of @source what earlier ones had, and says if that was all. Fails if
 * they hold parts of a recording that may overlap. A stored source must still be open.
 */
MUST_CHECK struct error *repeats_remove(struct repeats *repeats, struct source *source,
					const struct request *request, bool *is_all);

void repeats_warn(const struct repeats *repeats, struct diagnostics *diagnostics);
void repeats_fini(struct repeats *repeats);
