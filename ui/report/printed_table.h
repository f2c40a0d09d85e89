/** One table of a report in text: which columns it has, how wide they are, and each row's line. */
#pragma once

#include "ui/report/report_text.h"

struct printed_column {
	size_t column;		     // of the report, or of the figures
	const struct sort_key *key;  // NULL for a figure
	size_t width;		     // for a measure, of each event's number
};

/** Set the first four, and then have the columns chosen. From then on any thread may use it. */
struct printed_table {
	const struct report *report;
	const struct report_table *table;
	const struct report_style *style;
	const struct figures *figures;	// or NULL
	VECTOR(struct printed_column) columns;
	bool *has_rows_below;  // for each row of a hierarchy: whether any is shown
};

void printed_table_choose_columns(struct printed_table *printed);
void printed_table_fini(struct printed_table *printed);

void printed_table_add_titles(const struct printed_table *printed, struct text *text);

/** A hint that @row is soon to be added. */
void printed_table_prefetch_row(const struct printed_table *printed, uint32_t row);

/** Adds its line, and its call graph if it has one. */
void printed_table_add_row(const struct printed_table *printed, uint32_t row, struct text *text);

/** Adds a line for each key of which @filter lets only one name through. */
void printed_table_add_fixed_keys(const struct report *report, const struct filter *filter,
				  struct text *text);

/** Whether it is a key that only some events have, and no row that @table shows has a value. */
bool column_is_of_other_events(const struct report *report, const struct report_table *table,
			       size_t column);
