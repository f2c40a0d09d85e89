#include "ui/screen/canvas.h"

#include <sys/param.h>
#include <unistr.h>
#include <uniwidth.h>

void canvas_reset(struct canvas *canvas, int width, int height)
{
	size_t count = (size_t)width * height;

	*canvas = (struct canvas){ width, height,
				   xreallocarray(canvas->cells, count, sizeof(struct tile)) };
	for (size_t i = 0; i < count; i++)
		canvas->cells[i] = (struct tile){ .characters = { ' ' } };
}

void canvas_fini(struct canvas *canvas)
{
	free(canvas->cells);
	*canvas = (struct canvas){ 0 };
}

struct canvas canvas_rows(const struct canvas *canvas, int first, int count)
{
	first = MIN(MAX(first, 0), canvas->height);
	count = MIN(MAX(count, 0), canvas->height - first);
	return (struct canvas){ canvas->width, count, canvas_at(canvas, 0, first) };
}

static bool contains(const struct canvas *canvas, int x, int y)
{
	return x >= 0 && x < canvas->width && y >= 0 && y < canvas->height;
}

/** Sets one cell. A wide character that loses either half loses both. */
static void put(struct canvas *canvas, int x, int y, enum style style, uint32_t character)
{
	if (!contains(canvas, x, y))
		return;

	struct tile *cell = canvas_at(canvas, x, y);

	if (!cell->characters[0])
		cell[-1] = (struct tile){ { ' ' }, cell[-1].style };
	if (x + 1 < canvas->width && !cell[1].characters[0])
		cell[1].characters[0] = ' ';
	*cell = (struct tile){ { character }, style };
}

static void add_mark(struct tile *cell, uint32_t mark)
{
	for (int i = 1; i < CELL_CHARACTERS; i++) {
		if (!cell->characters[i]) {
			cell->characters[i] = mark;
			return;
		}
	}
}

static int draw_visible(struct canvas *canvas, int x, int y, enum style style, const char *text)
{
	const uint8_t *at = (const uint8_t *)text;
	struct tile *last = NULL;
	ucs4_t character;

	while ((at = u8_next(&character, at))) {
		int width = uc_width(character, "UTF-8");

		if (width <= 0) {
			if (last)
				add_mark(last, character);
			continue;
		}

		bool fits = contains(canvas, x, y) && contains(canvas, x + width - 1, y);

		put(canvas, x, y, style, fits ? character : ' ');
		if (width == 2)
			put(canvas, x + 1, y, style, fits ? 0 : ' ');
		last = fits ? canvas_at(canvas, x, y) : NULL;
		x += width;
	}
	return x;
}

int canvas_text(struct canvas *canvas, int x, int y, enum style style, const char *text)
{
	AUTO(text_fini) struct text visible = { 0 };

	text_add_visible(&visible, text);
	return draw_visible(canvas, x, y, style, text_string(&visible));
}

int canvas_printf(struct canvas *canvas, int x, int y, enum style style, const char *format, ...)
{
	AUTO(text_fini) struct text text = { 0 };
	va_list args;

	va_start(args, format);
	text_vprintf(&text, format, args);
	va_end(args);
	return canvas_text(canvas, x, y, style, text_string(&text));
}

int canvas_field(struct canvas *canvas, int x, int y, int width, enum style style, const char *text)
{
	AUTO(text_fini) struct text visible = { 0 };

	if (width <= 0)
		return x + width;
	text_add_visible(&visible, text);

	size_t size = visible.count;

	text_clip(&visible, 0, width);
	if (visible.count < size) {
		text_clip(&visible, 0, width - 1);
		text_add(&visible, "…");
	}
	canvas_fill(canvas, x, y, width, style, ' ');
	draw_visible(canvas, x, y, style, text_string(&visible));
	return x + width;
}

void canvas_fill(struct canvas *canvas, int x, int y, int width, enum style style,
		 uint32_t character)
{
	for (int at = MAX(x, 0); at < MIN(x + width, canvas->width); at++)
		put(canvas, at, y, style, character);
}

void canvas_restyle(struct canvas *canvas, int x, int y, int width, enum style style)
{
	for (int at = MAX(x, 0); at < x + width && contains(canvas, at, y); at++)
		canvas_at(canvas, at, y)->style = style;
}

int canvas_columns(const char *text)
{
	return canvas_text(&(struct canvas){ 0 }, 0, 0, STYLE_PLAIN, text);
}
