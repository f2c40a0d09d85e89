/** The rows of a sheet as lines of text, for the screen and for a file. */
#pragma once

#include "ui/tui/sheet.h"

struct row_format {
	const struct sheet *sheet;
	const struct report_table *table;
	bool full_names;
	struct u32_vector widths;  // of each column; 0 for one that is left out
	size_t measures_width;	   // of the measures that come before any key, and the fold mark
};

/**
 * Narrows the keys so that the last has a fair part of @screen_width, unless @full_names. Items of
 * @fixed that are not 0 set the widths of the first columns.
 */
void row_format_init(struct row_format *format, const struct sheet *sheet,
		     const struct report_table *table, const struct u32_vector *fixed,
		     bool full_names, int screen_width);
void row_format_fini(struct row_format *format);

void row_text_add_titles(const struct row_format *format, struct text *text);
/** @mark goes in the first column. */
void row_text_add(const struct row_format *format, uint32_t row, char mark, struct text *text);
