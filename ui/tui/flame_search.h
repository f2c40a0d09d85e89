/** The names in a flame graph that match a pattern, and the samples that have any of them. */
#pragma once

#include "ui/flamegraph/flamegraph_layout.h"

struct flame_search {
	bool *is_match;	 // for each name; NULL without a search
	double percent;
};

/** @pattern counts both as plain text and as a regular expression. The caller frees is_match. */
struct flame_search flame_search_for(const struct flame_layout *layout, const char *pattern);
