/** A row's call graph in the text of perf report --stdio. */
#pragma once

#include "ui/report/report_text.h"

void graph_text_add(const struct report *report, const struct report_table *table, uint32_t row,
		    const struct report_style *style, struct text *text);
