/** A report in the text of perf report --stdio. */
#pragma once

#include "util/analysis/report.h"
#include "util/base/output.h"

struct report_style {
	const char *separator;	   // between columns; NULL for two spaces
	struct u32_vector widths;  // of the first columns; 0 for one that fits its contents
	bool quiet;		   // no headings
	bool colour;
	bool by_weight;		      // the periods are sample weights
	const struct filter *filter;  // a list of one name takes the place of its column
};

void report_text_write(const struct report *report, const struct report_style *style,
		       struct output *output);
