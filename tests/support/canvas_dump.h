/** A canvas as text, for tests of screens. */
#pragma once

#include <unistr.h>

#include "ui/screen/canvas.h"

static inline void dump_cell(const struct tile *cell, struct text *text)
{
	for (int i = 0; i < CELL_CHARACTERS && cell->characters[i]; i++) {
		uint8_t bytes[4];

		text_add_bytes(text, bytes, u8_uctomb(bytes, cell->characters[i], sizeof(bytes)));
	}
}

/** Adds each row as a line of UTF-8, without its trailing blanks. */
static inline void canvas_dump(const struct canvas *canvas, struct text *text)
{
	for (int y = 0; y < canvas->height; y++) {
		size_t start = text->count;

		for (int x = 0; x < canvas->width; x++)
			dump_cell(canvas_at(canvas, x, y), text);
		while (text->count > start && vector_last(text) == ' ')
			text->count--;
		text_add_char(text, '\n');
	}
}
