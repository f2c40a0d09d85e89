/** A comparison in the text of perf diff, or as JSON or CSV. */
#pragma once

#include "ui/report/report_text.h"
#include "ui/write/table.h"
#include "util/compare/comparison.h"
#include "util/diff/diff.h"

struct diff_style {
	struct report_style report;
	bool shows_periods, shows_formulas;
	bool lists_files;  // even if there are only two
};

/** @report is of the comparison's profile. */
void diff_text_write(const struct comparison *comparison, const struct report *report,
		     const struct diff_options *options, const struct diff_style *style,
		     struct output *output);

/**
 * Each row's baseline, and its change in each of the other files. @report is of the comparison's
 * profile.
 */
void diff_table_write(const struct comparison *comparison, const struct report *report,
		      const struct diff_options *options, enum table_format format,
		      struct output *output);
