/** The text of `perf evlist`: the events of a recording. */
#pragma once

#include "util/base/text.h"
#include "util/perfdata/recording.h"

struct evlist_options {
	bool verbose;	 // every field of the attr; it overrides the next
	bool frequency;	 // the sampling frequency or period
	bool trace_fields;
	bool groups;  // a line for each group; it overrides the others
};

void evlist_print(const struct recording *recording, const struct evlist_options *options,
		  struct text *text);

/** Adds the group that @leader leads, as NAME{EVENT,EVENT}. */
void evlist_add_group(const struct event *leader, struct text *text);
