/**
 * A grid of cells in memory. Screens draw on one, and only terminal_paint.c knows how it is shown.
 * Whatever falls outside is clipped, so a screen need not check that it has room.
 */
#pragma once

#include "util/base/text.h"

/** What a cell means. Each has a look with colour and one without. */
enum style {
	STYLE_PLAIN,
	STYLE_DIM,
	STYLE_BOLD,
	STYLE_BAR,	 // a title across the screen
	STYLE_HEADING,	 // the names of columns
	STYLE_SELECTED,	 // under the cursor
	STYLE_MATCH,	 // found by a search
	STYLE_WARNING,
	STYLE_ACCENT,  // keys, arrows and the targets of jumps
	STYLE_SOURCE,  // source code among instructions
	STYLE_WARM,
	STYLE_HOT,
	// Backgrounds for boxes. Without colour they are plain, so begin a box with a mark.
	STYLE_FLAME_1,
	STYLE_FLAME_2,
	STYLE_FLAME_3,
	STYLE_FLAME_4,
	STYLE_FLAME_KERNEL,
	STYLE_FLAME_INLINED,
	STYLE_COUNT
};

/** perf's thresholds: hot from 5%, and warm from 0.5%. */
static inline enum style style_of_heat(double percent)
{
	return percent >= 5 ? STYLE_HOT : percent >= 0.5 ? STYLE_WARM : STYLE_PLAIN;
}

/** One of the four ordinary flame colours, for any number. */
static inline enum style style_of_flame(uint64_t number)
{
	return STYLE_FLAME_1 + number % 4;
}

enum {
	CELL_CHARACTERS = 4
};

struct tile {
	// A character, then its combining marks, then zeros. All zero in a wide one's right half.
	uint32_t characters[CELL_CHARACTERS];
	enum style style;
};

/** A zeroed canvas has no cells. */
struct canvas {
	int width, height;
	struct tile *cells;
};

/** Gives the canvas this size, and blanks it. */
void canvas_reset(struct canvas *canvas, int width, int height);
void canvas_fini(struct canvas *canvas);

static inline struct tile *canvas_at(const struct canvas *canvas, int x, int y)
{
	return &canvas->cells[(size_t)y * canvas->width + x];
}

/** Some rows of @canvas as a canvas of their own, which borrows its cells. */
struct canvas canvas_rows(const struct canvas *canvas, int first, int count);

/**
 * Draws any bytes as text_add_visible() shows them, and returns the column after them. @x may be
 * negative, to scroll sideways. Lines and arrows (─ │ ┌ └ ├ ► → …) may be used: a terminal without
 * them gets ASCII.
 */
int canvas_text(struct canvas *canvas, int x, int y, enum style style, const char *text);
PRINTF_LIKE(5, 6)
int canvas_printf(struct canvas *canvas, int x, int y, enum style style, const char *format, ...);

/** Fills exactly @width columns: @text is padded, or cut with an ellipsis. Returns @x + @width. */
int canvas_field(struct canvas *canvas, int x, int y, int width, enum style style,
		 const char *text);

/** Repeats a narrow @character over @width columns. */
void canvas_fill(struct canvas *canvas, int x, int y, int width, enum style style,
		 uint32_t character);

/** Changes the style of what is already drawn, as for the cursor's row. */
void canvas_restyle(struct canvas *canvas, int x, int y, int width, enum style style);

/** The columns that canvas_text() takes for @text. */
int canvas_columns(const char *text);
