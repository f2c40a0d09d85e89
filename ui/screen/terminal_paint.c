#define NCURSES_WIDECHAR 1

#include "ui/screen/terminal_paint.h"

#include <curses.h>
#include <langinfo.h>
#include <wchar.h>

enum {
	USUAL = -1  // the terminal's own colour
};

static const struct look {
	attr_t without_colour, with_colour;
	short foreground, background;
	short background_of_256;  // where there are so many; or 0
} looks[STYLE_COUNT] = {
	[STYLE_PLAIN] = { 0, 0, USUAL, USUAL, 0 },
	[STYLE_DIM] = { A_DIM, A_DIM, USUAL, USUAL, 0 },
	[STYLE_BOLD] = { A_BOLD, A_BOLD, USUAL, USUAL, 0 },
	[STYLE_BAR] = { A_REVERSE | A_BOLD, A_BOLD, COLOR_WHITE, COLOR_BLUE, 24 },
	[STYLE_HEADING] = { A_BOLD, A_BOLD, USUAL, USUAL, 0 },
	[STYLE_SELECTED] = { A_REVERSE, A_REVERSE, USUAL, USUAL, 0 },
	[STYLE_MATCH] = { A_UNDERLINE | A_BOLD, 0, COLOR_BLACK, COLOR_MAGENTA, 213 },
	[STYLE_WARNING] = { A_BOLD, A_BOLD, COLOR_YELLOW, USUAL, 0 },
	[STYLE_ACCENT] = { 0, 0, COLOR_CYAN, USUAL, 0 },
	[STYLE_SOURCE] = { A_DIM, 0, COLOR_YELLOW, USUAL, 0 },
	[STYLE_WARM] = { 0, 0, COLOR_GREEN, USUAL, 0 },
	[STYLE_HOT] = { A_BOLD, 0, COLOR_RED, USUAL, 0 },
	[STYLE_FLAME_1] = { 0, 0, COLOR_BLACK, COLOR_YELLOW, 221 },
	[STYLE_FLAME_2] = { 0, 0, COLOR_BLACK, COLOR_RED, 209 },
	[STYLE_FLAME_3] = { 0, 0, COLOR_BLACK, COLOR_YELLOW, 214 },
	[STYLE_FLAME_4] = { 0, 0, COLOR_BLACK, COLOR_RED, 216 },
	[STYLE_FLAME_KERNEL] = { 0, 0, COLOR_BLACK, COLOR_GREEN, 150 },
	[STYLE_FLAME_INLINED] = { 0, 0, COLOR_BLACK, COLOR_CYAN, 116 },
};

void palette_init(struct palette *palette, bool wants_colour)
{
	palette->has_unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");
	palette->has_colour =
		wants_colour && has_colors() && start_color() == OK && use_default_colors() == OK;
	for (int style = 0; style < STYLE_COUNT; style++) {
		const struct look *look = &looks[style];
		short background = look->background;

		if (COLORS == 256 && look->background_of_256)
			background = look->background_of_256;
		if (palette->has_colour && style != STYLE_PLAIN)
			init_pair((short)style, look->foreground, background);
		palette->attributes[style] =
			palette->has_colour ? look->with_colour : look->without_colour;
	}
}

static wchar_t ascii_for(wchar_t character)
{
	static const wchar_t drawn[] = L"─━│┃▏▕┌┐└┘├┤┬┴┼╭╮╰╯►▶▸→›◄◀←‹↑▲↓▼▾…·•█░×";
	static const char plain[] = "--||||+++++++++++++>>>>><<<<^^vvv~.*#.x";
	const wchar_t *found = wcschr(drawn, character);

	_Static_assert(ARRAY_LEN(drawn) == ARRAY_LEN(plain), "one for each");
	return found ? plain[found - drawn] : '?';
}

static void paint_cell(const struct palette *palette, const struct tile *cell, int x, int y,
		       int width)
{
	wchar_t characters[CELL_CHARACTERS + 1] = { (wchar_t)cell->characters[0] };
	int copies = 1;
	cchar_t painted;

	// If the C library has another idea of its width, the rest of the row would shift.
	if (palette->has_unicode && wcwidth(characters[0]) == width) {
		for (int i = 1; i < CELL_CHARACTERS && !wcwidth((wchar_t)cell->characters[i]); i++)
			characters[i] = (wchar_t)cell->characters[i];
	} else if (characters[0] > '~') {
		characters[0] = ascii_for(characters[0]);
		copies = width;
	}
	setcchar(&painted, characters, palette->attributes[cell->style],
		 (short)(palette->has_colour ? cell->style : 0), NULL);
	for (int i = 0; i < copies; i++)
		mvadd_wch(y, x + i, &painted);
}

void terminal_paint(const struct palette *palette, const struct canvas *canvas)
{
	erase();
	for (int y = 0; y < canvas->height; y++) {
		for (int x = 0, width; x < canvas->width; x += width) {
			const struct tile *cell = canvas_at(canvas, x, y);

			width = x + 1 < canvas->width && !cell[1].characters[0] ? 2 : 1;
			paint_cell(palette, cell, x, y, width);
		}
	}
	refresh();
}
