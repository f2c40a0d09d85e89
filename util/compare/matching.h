/** Makes what is the same in different builds of a program read the same, so that it compares. */
#pragma once

#include "util/profile/profile.h"

struct matching_options {
	bool is_exact;	// only equal names match, as in perf
};

/**
 * Rebuilds a profile that holds all sides; @side_of_event has an item for each of its events.
 * Each DSO must be of one side. Afterwards a function has one identity on all sides: its start is
 * 0, and its frames' offsets count from there. All the unnamed code of a DSO is one frame. Events
 * keep their numbers and weights; other ids and strings do not last, and no frame may be added.
 *
 * Unless it is exact, names, lines and inlining are aligned too
 * (Documentation/internals/comparing.md).
 */
void match_builds(struct profile *profile, const uint32_t *side_of_event,
		  struct matching_options options);
