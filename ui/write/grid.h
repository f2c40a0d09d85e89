/** Lines of named cells, written as CSV or as aligned text. */
#pragma once

#include "util/base/interner.h"
#include "util/system/output.h"

struct grid_cell {
	const char *text;
	uint32_t column;
	bool is_number;
};

/** A zeroed grid is empty. */
struct grid {
	struct interner columns;  // in order of first mention
	VECTOR(struct grid_cell) cells;
	struct u64_vector line_ends;  // positions among the cells
	struct arena arena;
	struct text cell;  // in the making, for grid_end_cell()
	bool has_written_heading;
};

uint32_t grid_column(struct grid *grid, const char *name);

/** Copies @text. */
struct grid_cell grid_cell(struct grid *grid, const char *column, const char *text, bool is_number);
void grid_add_line(struct grid *grid, const struct grid_cell *cells, size_t count);

/** Or build a line in place: add text to the grid's cell and end that, for each column in turn. */
void grid_end_cell(struct grid *grid, const char *column, bool is_number);
void grid_end_line(struct grid *grid);

/**
 * RFC 4180, with a heading. A spreadsheet would run a name that starts with = + - or @ as a
 * formula, so that gets a ' before it.
 */
void grid_write_csv(const struct grid *grid, struct output *output);

/** The same, and forgets the lines. Those that follow get no second heading. */
void grid_flush_csv(struct grid *grid, struct output *output);

/** Aligns the columns, and leaves the grid empty. */
void grid_flush_text(struct grid *grid, struct output *output);
void grid_fini(struct grid *grid);
