#include "ui/write/svg.h"

#include <inttypes.h>

#include "util/base/embed.h"

EMBED(svg_style, "ui/write/svg.css");

enum {
	LEAST_LABEL_COLUMNS = 3,
	SWATCH_SIZE = 10,
};

static void add_escaped(struct text *svg, const char *visible)
{
	for (const char *c = visible; *c; c++) {
		if (strchr("<>&\"", *c)) {
			text_printf(svg, "&#%d;", *c);
		} else if (starts_with(c, "\uFFFE") || starts_with(c, "\uFFFF")) {
			// Good UTF-8, but not allowed in XML.
			c += 2;
			text_printf(svg, "\\xef\\xbf\\x%02x", (uint8_t)*c);
		} else {
			text_add_char(svg, *c);
		}
	}
}

void svg_add_text(struct text *svg, const char *string)
{
	AUTO(text_fini) struct text visible = { 0 };

	text_add_visible(&visible, string);
	add_escaped(svg, text_string(&visible));
}

void svg_add_label(struct text *svg, const char *class, double x, double y, double room,
		   const char *string)
{
	if (room < LEAST_LABEL_COLUMNS * SVG_COLUMN_WIDTH)
		return;

	AUTO(text_fini) struct text label = { 0 };
	size_t columns = (size_t)(room / SVG_COLUMN_WIDTH);

	text_add_visible(&label, string);
	if (text_columns(label.items, label.count) > columns) {
		text_clip(&label, 0, columns - 1);
		text_add(&label, "…");
	}
	text_printf(svg, "<text x=\"%.1f\" y=\"%.0f\"", x, y);
	if (class)
		text_printf(svg, " class=\"%s\"", class);
	text_add_char(svg, '>');
	add_escaped(svg, text_string(&label));
	text_add(svg, "</text>");
}

void svg_begin(struct text *svg, const struct svg_page *page)
{
	const double title_scale = 16.0 / 11;  // the sizes of the fonts
	double room = page->width - 2 * SVG_MARGIN;

	text_printf(svg,
		    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%" PRIu64
		    "\" viewBox=\"0 0 %u %" PRIu64 "\">\n<title>",
		    page->width, page->height, page->width, page->height);
	svg_add_text(svg, page->title);
	text_printf(svg,
		    "</title>\n<style><![CDATA[\n%s%s]]></style>\n"
		    "<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
		    svg_style, page->style);
	svg_add_label(svg, "title", SVG_MARGIN, 26, room / title_scale, page->title);
	svg_add_label(svg, "note", SVG_MARGIN, 44, room, page->subtitle);
	text_add_char(svg, '\n');
}

void svg_end(struct text *svg, const char *script)
{
	assert(!script || !strstr(script, "]]>"));
	if (script)
		text_printf(svg, "<script><![CDATA[\n%s]]></script>\n", script);
	text_add(svg, "</svg>\n");
}

double svg_add_swatch(struct text *svg, double x, double y, uint32_t colour, const char *meaning)
{
	double width = (double)(strlen(meaning) + 2) * SVG_COLUMN_WIDTH;

	text_printf(svg,
		    "<rect x=\"%.0f\" y=\"%.0f\" width=\"%d\" height=\"%d\" rx=\"2\" "
		    "fill=\"#%06x\"/>",
		    x, y + 1 - SWATCH_SIZE, SWATCH_SIZE, SWATCH_SIZE, colour);
	x += SWATCH_SIZE + 4;
	svg_add_label(svg, "note", x, y, width, meaning);
	return x + width;
}

uint64_t svg_tick_step(double least)
{
	uint64_t power = 1;

	while (5 * (double)power < least && power < UINT64_MAX / 100)
		power *= 10;
	return power * (least <= (double)power ? 1 : least <= 2 * (double)power ? 2 : 5);
}
