/** A report as JSON or CSV: the rows of each event, with every key by its long name. */
#pragma once

#include "ui/export/table.h"
#include "util/analysis/report.h"

void report_table_write(const struct report *report, enum table_format format,
			struct output *output);

/** Adds the value of a key under its name, and a thread's name beside its number. */
void report_table_add_cell(struct table *table, const struct sort_key *key,
			   const struct cell *cell);
