/**
 * A table as a tree, with a level for each key. The rows of the flat table are its leaves. Every
 * other row is the sum of those below it, and borrows its cells from the first of them.
 */
#pragma once

#include "util/report/report.h"

/** Adds the inner rows, before the table is sorted. */
void hierarchy_add_rows(const struct report *report, struct report_table *table);

/** Puts each row that is shown below its parent, after the table is sorted. */
void hierarchy_nest_rows(struct report_table *table);

static inline uint32_t hierarchy_level(const struct report_table *table, uint32_t row)
{
	return table->nests.count ? table->nests.items[row].level : 0;
}

static inline bool hierarchy_is_inner(const struct report_table *table, uint32_t row)
{
	return table->nests.count && table->nests.items[row].is_inner;
}

/** Whether @column is written on the line of @row: a measure is, and a key at its own level. */
static inline bool hierarchy_shows(const struct report *report, const struct report_table *table,
				   uint32_t row, size_t column)
{
	const struct sort_key *key = report->columns.items[column].key;

	return !table->nests.count || sort_key_is_measure(key) ||
	       key->level == hierarchy_level(table, row);
}

/** Adds the titles of the keys, as in "Command+CPU / Symbol". */
void hierarchy_add_title(const struct layout *layout, struct text *text);
