/** A report as JSON or CSV: the rows of each event, with every key by its long name. */
#pragma once

#include "ui/write/table.h"
#include "util/report/report.h"

void report_table_write(const struct report *report, enum table_format format,
			struct output *output);

void report_table_declare_keys(struct table *table, const struct report *report);
void report_table_add_keys(struct table *table, const struct report *report,
			   const struct report_table *rows, uint32_t row);
