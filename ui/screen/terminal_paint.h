/** How styles and characters look on the terminal that ncurses has open. */
#pragma once

#include "ui/screen/canvas.h"

struct palette {
	uint32_t attributes[STYLE_COUNT];
	bool has_colour;  // and then each style is the number of its colour pair
	bool has_unicode;
};

void palette_init(struct palette *palette, bool wants_colour);

/** @canvas is as large as the terminal. */
void terminal_paint(const struct palette *palette, const struct canvas *canvas);
