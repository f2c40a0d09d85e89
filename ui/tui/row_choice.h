/** Which rows an outline lists, and which of them stands for a row of another outline. */
#pragma once

#include "ui/tui/outline.h"

/** Appends the rows that pass @filter and lie in the zoomed code, in the report's order. */
void row_choice_list(const struct sheet *sheet, const struct report_table *table,
		     struct row_filter filter, struct u32_vector *rows);

/** Finds the first of the rows that are most like the one under the cursor of @old, if any is. */
bool row_choice_find_like(const struct outline *outline, const struct outline *old,
			  size_t *position);
