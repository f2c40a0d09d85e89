#include "ui/tui/code_view.h"

#include <sys/param.h>

#include "ui/flamegraph/flamegraph_layout.h"
#include "ui/screen/search.h"

struct weight code_view_weight(const struct code_view *view, const struct weight *weights)
{
	const struct u32_vector *events = &view->annotation->hot->events;

	for (size_t column = 0; weights && column < events->count; column++)
		if (events->items[column] == view->event)
			return weights[column];
	return (struct weight){ 0 };
}

struct weight code_view_total(const struct code_view *view, const struct weight *weights)
{
	const struct annotation *annotation = view->annotation;

	return code_view_weight(view, annotation->has_calls ? annotation_totals(annotation, weights)
							    : weights);
}

/** Orders rows from the hottest on. */
static int compare_heat(const struct code_view *view, size_t a, size_t b)
{
	struct weight first = code_view_total(view, view->rows.items[a].weights);
	struct weight second = code_view_total(view, view->rows.items[b].weights);

	return COMPARE(second.period, first.period) ?: COMPARE(second.samples, first.samples) ?: COMPARE(a, b);
}

static bool is_sampled(const struct code_view *view, size_t row)
{
	return code_view_total(view, view->rows.items[row].weights).samples;
}

static bool go(struct code_view *view, size_t row)
{
	if (row != SIZE_MAX)
		scroll_jump(&view->scroll, row);
	return row != SIZE_MAX;
}

/** The line that the samples of @row count for; or NULL. */
static const struct annotated_line *line_of(const struct listing_row *row)
{
	const struct instruction *instruction = row->instruction;

	if (!instruction)
		return row->weights ? row->line : NULL;
	return instruction->place_count ? instruction->places[instruction->place_count - 1].line
					: NULL;
}

void code_view_list(struct code_view *view)
{
	struct listing_row old =
		view->rows.count ? *code_view_row(view) : (struct listing_row){ 0 };

	view->rows.count = 0;
	view->scroll = (struct scroll){ 0 };
	if (view->style.source_only)
		listing_add_whole_source(&view->rows, view->annotation);
	else
		listing_add_instructions(&view->rows, view->annotation, !view->style.hides_source);
	if (!(old.instruction && code_view_go_address(view, old.instruction->address)) &&
	    !(line_of(&old) && code_view_go_line(view, line_of(&old))))
		code_view_go_hottest(view, NULL);
}

static bool is_inlined_from(const struct listing_row *row, const char *name)
{
	for (size_t i = 1; row->instruction && i < row->instruction->place_count; i++)
		if (!strcmp(row->instruction->places[i].function ?: "", name))
			return true;
	return false;
}

bool code_view_go_hottest(struct code_view *view, const char *inlined)
{
	size_t best = SIZE_MAX;

	for (size_t i = 0; i < view->rows.count; i++)
		if ((inlined ? is_inlined_from(&view->rows.items[i], inlined)
			     : is_sampled(view, i)) &&
		    (best == SIZE_MAX || compare_heat(view, i, best) < 0))
			best = i;
	return go(view, best);
}

bool code_view_go_hot(struct code_view *view, bool cooler)
{
	size_t first = SIZE_MAX, next = SIZE_MAX;
	int sign = cooler ? 1 : -1;

	for (size_t i = 0; i < view->rows.count; i++) {
		if (!is_sampled(view, i))
			continue;
		if (first == SIZE_MAX || sign * compare_heat(view, i, first) < 0)
			first = i;
		if (sign * compare_heat(view, view->scroll.cursor, i) < 0 &&
		    (next == SIZE_MAX || sign * compare_heat(view, i, next) < 0))
			next = i;
	}
	return go(view, next == SIZE_MAX ? first : next);
}

bool code_view_go_address(struct code_view *view, uint64_t address)
{
	size_t found = SIZE_MAX;

	for (size_t i = 0; i < view->rows.count; i++)
		if (view->rows.items[i].kind == LISTING_INSTRUCTION &&
		    view->rows.items[i].instruction->address <= address)
			found = i;
	return go(view, found);
}

bool code_view_go_line(struct code_view *view, const struct annotated_line *line)
{
	size_t best = SIZE_MAX;

	for (size_t i = 0; i < view->rows.count; i++)
		if (view->rows.items[i].weights && line_of(&view->rows.items[i]) == line &&
		    (best == SIZE_MAX || compare_heat(view, i, best) < 0))
			best = i;
	return go(view, best);
}

static const char *words_of(const struct code_view *view, size_t row, struct text *text)
{
	text->count = 0;
	listing_write_words(text, view->annotation, &view->style, &view->rows.items[row]);
	return text_string(text);
}

bool code_view_go_match(struct code_view *view, const char *wanted, bool forwards)
{
	AUTO(text_fini) struct text text = { 0 };
	size_t count = view->rows.count;

	for (size_t step = 1; step <= count; step++) {
		size_t row = (view->scroll.cursor + (forwards ? step : count - step)) % count;

		if (search_matches(words_of(view, row, &text), wanted))
			return go(view, row);
	}
	return false;
}

/** Every event has a column if that leaves most of the width to the code. */
static bool shows_column(const struct code_view *view, size_t column, int cell_width, int width)
{
	const struct u32_vector *events = &view->annotation->hot->events;

	return events->items[column % events->count] == view->event ||
	       (int)listing_column_count(view->annotation) * cell_width <= width * 2 / 5;
}

/** Draws the cells of @weights, or the names of their events in row 0. Returns the column after. */
static int draw_cells(const struct code_view *view, struct canvas *canvas, int y,
		      const struct weight *weights)
{
	const struct annotation *annotation = view->annotation;
	AUTO(text_fini) struct text cell = { 0 };
	size_t count = listing_column_count(annotation), events = annotation->hot->events.count;
	int x = 0;

	for (size_t column = 0; column < count; column++) {
		double percent =
			weights ? flame_percent(weights[column].period, annotation->weights[column])
				: 0;

		cell.count = 0;
		listing_write_cell(&cell, annotation, &view->style, weights, column);
		if (!shows_column(view, column, (int)cell.count, canvas->width))
			continue;
		if (y)
			canvas_text(canvas, x, y, style_of_heat(percent), text_string(&cell));
		else
			canvas_field(canvas, x, y, (int)cell.count - (column + 1 < count),
				     STYLE_HEADING,
				     column < events ? hot_event_name(annotation->hot, column)
						     : "Children");
		x += (int)cell.count;
	}
	return x;
}

static bool is_cursors_target(const struct code_view *view, const struct listing_row *row)
{
	const struct listing_row *cursor = code_view_row(view);

	return row->kind == LISTING_INSTRUCTION && cursor->kind == LISTING_INSTRUCTION &&
	       cursor->instruction->branch &&
	       cursor->instruction->target == row->instruction->address;
}

static void draw_row(const struct code_view *view, struct canvas *canvas, int y, size_t i,
		     const char *wanted)
{
	const struct listing_row *row = &view->rows.items[i];
	AUTO(text_fini) struct text margin = { 0 };
	AUTO(text_fini) struct text text = { 0 };
	const char *words = words_of(view, i, &text);
	enum style style = wanted && search_matches(words, wanted) ? STYLE_MATCH
			   : row->kind == LISTING_PLACE		   ? STYLE_SOURCE
			   : row->kind == LISTING_FILE		   ? STYLE_BOLD
								   : STYLE_PLAIN;

	text_add(&margin, i == view->scroll.cursor	 ? "►"
			  : is_cursors_target(view, row) ? "→"
							 : "│");
	listing_write_lanes(&margin, view->annotation, row);

	// The words go first, as the part of them that is scrolled out is then drawn over.
	int cells = draw_cells(view, canvas, y, row->weights);
	int x = cells + canvas_columns(text_string(&margin)) - view->shift;

	canvas_field(canvas, x, y, MAX(MIN(canvas_columns(words), canvas->width - x), 0), style,
		     words);
	canvas_text(canvas, draw_cells(view, canvas, y, row->weights), y, STYLE_ACCENT,
		    text_string(&margin));
	if (i == view->scroll.cursor)
		canvas_restyle(canvas, 0, y, canvas->width, STYLE_SELECTED);
}

void code_view_draw(struct code_view *view, struct canvas canvas, const char *wanted)
{
	const struct annotation_style *style = &view->style;

	canvas_fill(&canvas, 0, 0, canvas.width, STYLE_HEADING, ' ');
	canvas_printf(&canvas, draw_cells(view, &canvas, 0, NULL), 0, STYLE_HEADING,
		      "│ %s by %s, in %s",
		      style->shows_period    ? "Period"
		      : style->shows_samples ? "Samples"
					     : "Percent",
		      style->source_only ? "line" : "instruction",
		      annotation_dso(view->annotation)->name);
	scroll_fit(&view->scroll, view->rows.count, canvas.height - 1);
	for (size_t i = view->scroll.top, y = 1; i < view->rows.count && (int)y < canvas.height;
	     i++, y++)
		draw_row(view, &canvas, (int)y, i, wanted);
}
