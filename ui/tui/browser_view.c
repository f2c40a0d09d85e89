#include "ui/tui/browser.h"

#include <inttypes.h>

#include "ui/tui/row_text.h"

enum {
	HEADING_LINES = 3,
	// At the cursor, chains are indented by at most this. They move left by half of it.
	MOST_LEVELS = 16
};

static void add_events(const struct outline *outline, struct text *text)
{
	const struct report *report = &outline->sheet->report;
	const struct report_table *table = outline->table;
	struct weight shown = { 0 };

	for (uint32_t i = 0; i < table->event_count; i++)
		weight_add(&shown, report->selection->shown.items[table->first_event + i]);
	text_printf(text, "%" PRIu64 " %s%s of ", shown.samples,
		    report->profile->counts_branches ? "branch" : "sample",
		    shown.samples == 1		       ? ""
		    : report->profile->counts_branches ? "es"
						       : "s");
	for (uint32_t i = 0; i < table->event_count; i++)
		text_printf(text, "%s%s", i ? ", " : "",
			    report->profile->events.items[table->first_event + i].name);
	if (report->tables.count > 1)
		text_printf(text, " (%td of %zu)", table - report->tables.items + 1,
			    report->tables.count);
	text_printf(text, ", event count %" PRIu64, shown.period);
}

static void draw_title(const struct browser *browser, struct canvas *canvas)
{
	AUTO(text_fini) struct text title = { 0 };

	text_printf(&title, " %s", browser->source.title);
	if (browser->outline.table) {
		text_add(&title, ": ");
		add_events(&browser->outline, &title);
	}
	canvas_field(canvas, 0, 0, canvas->width, STYLE_BAR, text_string(&title));
}

static void add_narrowing(const struct browser *browser, struct text *text)
{
	const struct zoom *zoom = &browser->outline.sheet->settings.zoom;

	if (zoom->task_label && strcmp(zoom->task_label, "comm") != 0)
		text_printf(text, " [%s %d%s%s]", zoom->task_label, zoom->task_id,
			    zoom->task_name ? " " : "", zoom->task_name ?: "");
	else if (zoom->task_label)
		text_printf(text, " [comm %s]", zoom->task_name ?: "");
	if (zoom->kernel)
		text_add(text, " [kernel]");
	if (zoom->dso)
		text_printf(text, " [dso %s]", zoom->dso);
	if (browser->filter.text)
		text_printf(text, " [filter %s]", browser->filter.text);
	if (browser->filter.percent_limit > 0)
		text_printf(text, " [limit %g%%]", browser->filter.percent_limit);
}

static void draw_settings(const struct browser *browser, struct canvas *canvas)
{
	const struct outline *outline = &browser->outline;
	const struct sheet_settings *settings = &outline->sheet->settings;
	AUTO(text_fini) struct text text = { 0 };

	add_narrowing(browser, &text);

	int x = canvas_text(canvas, 0, 1, STYLE_ACCENT, text_string(&text));

	x = canvas_printf(canvas, x, 1, STYLE_DIM, " row %zu of %zu",
			  outline->cursor.position + !!outline->rows.count, outline->rows.count);
	if (outline->sheet->report.chain_keys)
		canvas_printf(canvas, x, 1, STYLE_DIM, ", %s order, children %s, inlines %s",
			      settings->order == ORDER_CALLER ? "caller" : "callee",
			      settings->children ? "on" : "off", settings->inlines ? "on" : "off");
}

/** The first @fixed columns stay where they are, and the rest scrolls under them. */
static void draw_line(struct browser_view *view, struct canvas *canvas, int y, struct text *line,
		      int fixed, enum style style)
{
	int overhang =
		canvas_text(canvas, -view->shift, y, style, text_string(line)) - canvas->width;

	if (overhang > 0)
		canvas_text(canvas, canvas->width - 1, y, style, "…");
	if (overhang > view->overhang)
		view->overhang = overhang;
	text_clip(line, 0, fixed);
	canvas_text(canvas, 0, y, style, text_string(line));
	if (view->shift && fixed)
		canvas_text(canvas, fixed, y, style, " …");
}

static void draw_row(struct browser_view *view, const struct outline *outline,
		     const struct row_format *format, struct spot spot, struct canvas *canvas,
		     int y)
{
	uint32_t row = outline_row(outline, spot);
	AUTO(text_fini) struct text line = { 0 };

	row_text_add(format, row, outline_mark(outline, row), &line);
	draw_line(view, canvas, y, &line, (int)format->measures_width, STYLE_PLAIN);
	canvas_restyle(
		canvas, 1, y, (int)format->measures_width - 1,
		style_of_heat(report_row_percent(&outline->sheet->report, outline->table, row)));
}

static uint32_t levels_to_flatten(const struct outline *outline)
{
	const struct chain *chain = outline_fold(outline, outline->cursor)->chain;
	size_t line = outline->cursor.line;
	uint32_t depth = line ? chain->lines.items[chain->visible.items[line - 1]].depth : 0;
	uint32_t step = MOST_LEVELS / 2;

	return depth < MOST_LEVELS ? 0 : (depth / step - 1) * step;
}

static void draw_frame(struct browser_view *view, const struct outline *outline, struct spot spot,
		       struct canvas *canvas, int y)
{
	const struct chain *chain = outline_fold(outline, spot)->chain;
	uint32_t number = chain->visible.items[spot.line - 1];
	uint32_t flat_levels =
		spot.position == outline->cursor.position ? levels_to_flatten(outline) : 0;
	const struct chain_line *own = &chain->lines.items[number];
	AUTO(text_fini) struct text line = { 0 };
	size_t value = chain_add_line(chain, number, flat_levels, view->full_names, &line);
	size_t length = own->has_value ? strcspn(text_string(&line) + value, " ") : 0;

	draw_line(view, canvas, y, &line, 0, STYLE_PLAIN);
	canvas_restyle(
		canvas, (int)value - view->shift, y, (int)length,
		style_of_heat(100.0 * (double)own->weight.period / (double)(own->whole ?: 1)));
}

static void draw_outline(struct browser_view *view, const struct browser *browser,
			 struct canvas *canvas)
{
	const struct outline *outline = &browser->outline;
	AUTO(row_format_fini) struct row_format format;
	AUTO(text_fini) struct text titles = { 0 };
	struct spot spot = outline->top;
	int y = HEADING_LINES;

	row_format_init(&format, outline->sheet, outline->table, &browser->source.widths,
			view->full_names, canvas->width);
	row_text_add_titles(&format, &titles);
	canvas_fill(canvas, 0, y - 1, canvas->width, STYLE_HEADING, ' ');
	draw_line(view, canvas, y - 1, &titles, (int)format.measures_width, STYLE_HEADING);
	do {
		if (spot.line)
			draw_frame(view, outline, spot, canvas, y);
		else
			draw_row(view, outline, &format, spot, canvas, y);
		if (spot.position == outline->cursor.position && spot.line == outline->cursor.line)
			canvas_restyle(canvas, 0, y, canvas->width, STYLE_SELECTED);
	} while (++y < canvas->height && outline_next(outline, &spot));
}

void browser_view_draw(struct browser_view *view, struct browser *browser, struct canvas *canvas)
{
	struct outline *outline = &browser->outline;

	view->overhang = 0;
	draw_title(browser, canvas);
	outline_fit(outline, canvas->height - HEADING_LINES);
	if (!outline->sheet)
		return;
	draw_settings(browser, canvas);
	if (outline->rows.count)
		draw_outline(view, browser, canvas);
	else
		canvas_text(canvas, 1, HEADING_LINES, STYLE_PLAIN,
			    outline->table && outline->table->shown.count
				    ? "No row passes the filter and the limit; / and L change them."
				    : "There are no samples to show.");
}
