/** What every SVG picture needs: its frame, safe text, legends and the ticks of axes. */
#pragma once

#include "util/base/text.h"

/** The advance of a character in svg.css's font, in pixels. */
#define SVG_COLUMN_WIDTH 6.65

enum {
	SVG_MARGIN = 12,
	SVG_HEADING_HEIGHT = 52,
};

struct svg_page {
	unsigned width;
	uint64_t height;
	const char *title, *subtitle;
	const char *style;  // added to that of svg.css
};

/** Opens the document, and draws its background and its heading. */
void svg_begin(struct text *svg, const struct svg_page *page);

/** Closes the document. @script may be NULL, and must not hold "]]>". */
void svg_end(struct text *svg, const char *script);

/** Adds any bytes, as text_add_visible() shows them, as the text of an element or an attribute. */
void svg_add_text(struct text *svg, const char *string);

/** Draws a line of text, cut to @room pixels; nothing if hardly any fits. @class may be NULL. */
void svg_add_label(struct text *svg, const char *class, double x, double y, double room,
		   const char *string);

/** Draws one item of a legend, and returns the x of the next. @colour is 0xRRGGBB. */
double svg_add_swatch(struct text *svg, double x, double y, uint32_t colour, const char *meaning);

/** The least of 1, 2, 5, 10, 20 and so on that is at least @least. */
uint64_t svg_tick_step(double least);
