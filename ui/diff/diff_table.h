/** A comparison as JSON or CSV: each row's baseline, and its change in each of the other files. */
#pragma once

#include "ui/write/table.h"
#include "util/compare/comparison.h"
#include "util/diff/diff.h"

/** @report is of the comparison's profile. */
void diff_table_write(const struct comparison *comparison, const struct report *report,
		      const struct diff_options *options, enum table_format format,
		      struct output *output);
