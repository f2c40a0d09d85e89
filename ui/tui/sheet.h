/**
 * A report as it is for one set of the settings that keys can change. A job makes it, and it never
 * changes after that. What is asked of a finished one here reads nothing that another job writes.
 */
#pragma once

#include "util/report/hierarchy.h"
#include "util/select/zoom.h"

struct sheet_settings {
	const char *sort;  // interned, so compared by pointer; NULL for the command line's
	bool children, inlines;
	enum chain_order order;
	struct zoom zoom;
};

/** It points into itself, so it must not move. */
struct sheet {
	struct sheet_settings settings;

	// The maker fills these in, and then calls sheet_build().
	struct layout layout;
	struct selection selection;
	struct report_options options;

	struct report report;
	struct u32_vector widths, short_widths;	 // of each column, with full names and short ones
	ptrdiff_t code_column;	// the one that best places a row in the code; or -1
	bool has_functions;	// and that is within one function
};

bool sheet_settings_equal(const struct sheet_settings *a, const struct sheet_settings *b);

/** Applies the zoom and makes the rows, all of them: a percent limit is left to the outline. */
void sheet_build(struct sheet *sheet, const struct profile *profile, bool is_relative);
void sheet_free(struct sheet *sheet);

/** Adds the names of the columns that are not measures, with commas between. */
void sheet_add_keys(const struct sheet *sheet, struct text *text);

const char *sheet_column_title(const struct sheet *sheet, size_t column);

/** Adds the cell's text with its marker, made safe for a terminal. */
void sheet_add_cell(const struct cell *cell, bool full_names, struct text *text);

/** The row's cell for the key called @name; NULL if that is no column, or the row has no value. */
const struct cell *sheet_cell(const struct sheet *sheet, const struct report_table *table,
			      uint32_t row, const char *name);

/** A place in the code that the row stands for. Its frame is none if the keys do not tell. */
struct site sheet_row_site(const struct sheet *sheet, const struct report_table *table,
			   uint32_t row);
