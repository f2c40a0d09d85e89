/** An event's attr as perf spells it out, for --header and evlist -v. */
#pragma once

#include "util/base/text.h"
#include "util/perfdata/recording.h"

/** Adds the fields that are set, each as NAME, @equals and VALUE, with commas between. */
void attr_text_add(struct text *text, const struct attr *attr, const struct features *features,
		   const char *equals);
