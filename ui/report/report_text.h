/** A report in the text of perf report --stdio. */
#pragma once

#include "util/report/report.h"
#include "util/system/output.h"

struct report_style {
	const char *separator;	   // between columns; NULL for two spaces
	struct u32_vector widths;  // of the first columns; 0 for one that fits its contents
	bool quiet;		   // no headings
	bool colour, short_names;
	bool by_weight;		      // the periods are sample weights
	const struct filter *filter;  // a list of one name takes the place of its column
};

MUST_CHECK struct error *report_style_check(const struct report_style *style);

void report_text_write(const struct report *report, const struct report_style *style,
		       struct output *output);

struct figure {
	const char *title;
	size_t least_width;
};

/** Columns of numbers that take the place of a table's overhead. */
struct figures {
	VECTOR(struct figure) columns;
	/** Adds the bare value, and returns its colour or NULL. Any thread may call it. */
	const char *(*add)(const void *context, uint32_t row, size_t column, struct text *text);
	const void *context;
};

/** Writes only the titles and the rows of one table. */
void report_text_write_table(const struct report *report, const struct report_table *table,
			     const struct report_style *style, const struct figures *figures,
			     struct output *output);

/** A row's call graph in the text of perf report --stdio. */
void graph_text_add(const struct report *report, const struct report_table *table, uint32_t row,
		    const struct report_style *style, struct text *text);
