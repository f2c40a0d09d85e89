/** The samples of each type in the text of perf annotate --data-type, and as JSON or CSV. */
#pragma once

#include "ui/write/table.h"
#include "util/memory/type_profile.h"

struct type_style {
	bool shows_samples, shows_period;  // in place of percentages
	bool colour;
};

void type_text_write(const struct type_profile *types, struct type_style style,
		     struct output *output);
void type_table_write(const struct type_profile *types, enum table_format format,
		      struct output *output);
