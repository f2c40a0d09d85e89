#include "ui/screen/help.h"

#include <sys/param.h>

#include "ui/screen/scroll.h"
#include "util/base/arena.h"
#include "util/system/file.h"

static const struct key_help common_keys[] = {
	{ "Up Down k j", "move by a line" },
	{ "PgUp PgDn Space", "move by a page" },
	{ "Home End", "go to the first or the last line" },
	{ "W", "show the warnings" },
	{ "? h F1", "show this help" },
	{ "Esc", "go back" },
	{ "q", "go back, or quit from the first screen" },
	{ "Ctrl-C", "quit" },
	{ 0 },
};

struct page {
	struct screen screen;
	const char *title;
	VECTOR(struct key_help) entries;
	int label_width;
	struct scroll scroll;  // its cursor is the first line in sight
	size_t positions;      // that the cursor can take
	struct arena arena;
};

/** Puts in @line the words of @text that fit in @width columns, and returns the rest. */
static const char *take_line(const char *text, int width, struct text *line)
{
	line->count = 0;
	text_add_bytes(line, text, strnlen(text, (size_t)width * sizeof(struct tile)));
	text_clip(line, 0, width);

	const char *space = text[line->count] ? memrchr(text, ' ', line->count + 1) : NULL;

	if (space)
		line->count = space - text;
	return text + line->count + (space != NULL);
}

/** Returns the number of lines. */
static int draw_entries(const struct page *page, struct canvas *canvas, int first_line)
{
	AUTO(text_fini) struct text line = { 0 };
	int x = page->label_width + 3, width = MAX(canvas->width - x, 10), count = 0;

	vector_each(entry, &page->entries) {
		const char *rest = entry->action;

		canvas_text(canvas, 1, count - first_line, STYLE_ACCENT, entry->keys);
		do {
			rest = take_line(rest, width, &line);
			canvas_text(canvas, x, count++ - first_line, STYLE_PLAIN,
				    text_string(&line));
		} while (*rest);
	}
	return count;
}

static void draw(struct screen *screen, struct canvas *canvas)
{
	struct page *page = (struct page *)screen;
	struct canvas body = canvas_rows(canvas, 1, canvas->height - 1);
	struct canvas nothing = canvas_rows(canvas, 0, 0);

	page->positions = MAX(draw_entries(page, &nothing, 0) - body.height, 0) + 1;
	scroll_fit(&page->scroll, page->positions, body.height);
	canvas_field(canvas, 0, 0, canvas->width, STYLE_BAR, page->title);
	if (page->scroll.cursor + 1 < page->positions)
		canvas_text(canvas, canvas->width - (int)strlen(" more below"), 0, STYLE_BAR,
			    " more below");
	draw_entries(page, &body, (int)page->scroll.cursor);
}

static bool press(struct screen *screen, uint32_t key)
{
	struct page *page = (struct page *)screen;

	if (!scroll_press(&page->scroll, page->positions, key))
		screen_pop(screen);
	return true;
}

static void fini(struct screen *screen)
{
	struct page *page = (struct page *)screen;

	vector_fini(&page->entries);
	arena_fini(&page->arena);
	free(page);
}

static const struct screen_type page_type = {
	.hint = "Up and Down scroll; any other key goes back",
	.draw = draw,
	.press = press,
	.fini = fini,
};

static struct page *open_page(struct screen *screen)
{
	struct page *page = xcalloc(1, sizeof(*page));

	page->screen.type = &page_type;
	screen_push(screen->app, &page->screen);
	return page;
}

static void add_entry(struct page *page, const char *label, const char *text)
{
	vector_push(&page->entries, (struct key_help){ label, text });
	page->label_width = MAX(page->label_width, canvas_columns(label));
}

static void add_keys(struct page *page, const struct key_help *keys)
{
	for (; keys && keys->keys; keys++)
		add_entry(page, keys->keys, keys->action);
}

void help_show_keys(struct screen *screen)
{
	struct page *page = open_page(screen);

	page->title = arena_printf(&page->arena, "Help: %s", screen->type->name);
	add_keys(page, screen->type->keys);
	add_entry(page, "", "");
	add_keys(page, common_keys);
}

void help_show_warnings(struct screen *screen, struct diagnostics *diagnostics)
{
	AUTO(text_fini) struct text visible = { 0 };
	struct page *page = open_page(screen);

	pthread_mutex_lock(&diagnostics->lock);
	diagnostics_sort(diagnostics);
	vector_each(warning, &diagnostics->warnings) {
		visible.count = 0;
		text_add_visible(&visible, warning->message);
		add_entry(page, "*", arena_strdup(&page->arena, text_string(&visible)));
	}
	pthread_mutex_unlock(&diagnostics->lock);
	page->title = page->entries.count ? "Warnings" : "No warnings";
}

void help_show_text(struct screen *screen, const char *title, const char *text)
{
	struct page *page = open_page(screen);
	char *rest = arena_strdup(&page->arena, text);

	page->title = title;
	for (const char *line; (line = file_next_line(&rest));)
		add_entry(page, "", line);
}
