/** The columns of a report and the order of its rows, from -s and -F by perf's rules. */
#pragma once

#include "util/keys/input_keys.h"

struct layout_options {
	const char *default_keys;
	const char *sort;    // replaces the default keys, or with a leading + adds to them; or NULL
	const char *fields;  // the same for the columns
	bool children, show_samples, show_period, show_cpu_utilization;
	bool raw_trace;
	bool latency;  // comes before the overhead
	bool hierarchy;
	struct input_keys input;
};

struct layout {
	VECTOR(struct sort_key) columns;
	struct u32_vector order;  // positions of columns, the most significant first
	unsigned levels;	  // of a hierarchy; else 0
	struct arena arena;
};

MUST_CHECK struct error *layout_parse(struct layout *layout, const struct layout_options *options);
void layout_fini(struct layout *layout);

/** Adds a column at the right, which is the last to be sorted by, unless it is there already. */
void layout_add(struct layout *layout, const struct sort_key *key);

/** The position of the column called @name, or -1. */
ptrdiff_t layout_find(const struct layout *layout, const char *name);

/** Gives each key, or each group of them in braces, a level. No column may be added after. */
void layout_make_hierarchy(struct layout *layout);

bool layout_has_latency(const struct layout *layout);
bool layout_needs_branches(const struct layout *layout);
