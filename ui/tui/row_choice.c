#include "ui/tui/row_choice.h"

#include "ui/screen/search.h"

// What a row earns for being like another. Each outweighs all that can be earned below it.
enum {
	SAME_CELL = 1,
	SAME_DSO = 1 << 8,
	SAME_FUNCTION = 1 << 9,
	SAME_SYMBOL = 1 << 10
};

static bool cell_contains(const struct cell *cell, const char *part, struct text *scratch)
{
	const char *text = cell->text;

	if (cell->form != CELL_SYMBOL && cell->form != CELL_TEXT) {
		scratch->count = 0;
		cell_format(cell, text_add, scratch);
		text = text_string(scratch);
	}
	return search_matches(text, part);
}

/** For each row of the table, whether its symbol has @part; without a symbol, any of its keys. */
static bool *find_matches(const struct sheet *sheet, const struct report_table *table,
			  const char *part)
{
	const struct report *report = &sheet->report;
	ptrdiff_t symbol = layout_find(&sheet->layout, "symbol");
	bool *matches = xcalloc(table->rows.count, sizeof(*matches));
	AUTO(text_fini) struct text scratch = { 0 };

	for (size_t column = 0; column < report->columns.count; column++) {
		const struct cell_table *cells = &report->columns.items[column].cells;

		if (!cells->count || (symbol >= 0 && column != (size_t)symbol))
			continue;

		AUTO_FREE bool *contains = xcalloc(cells->count, sizeof(*contains));

		for (size_t i = 0; i < cells->count; i++)
			contains[i] = cell_contains(&cells->items[i], part, &scratch);
		for (uint32_t row = 0; row < table->rows.count; row++)
			matches[row] |=
				!hierarchy_is_inner(table, row) &&
				contains[report_cell(report, table, row, column) - cells->items];
	}
	for (uint32_t row = 0; row < table->nests.count; row++)
		for (uint32_t up = row; matches[row] && hierarchy_level(table, up);) {
			up = table->nests.items[up].parent;
			matches[up] = true;
		}
	return matches;
}

/** The samples are all in the zoomed code, but with children on, their callers are rows too. */
static bool is_in_zoom(const struct sheet *sheet, const struct report_table *table, uint32_t row)
{
	const struct zoom *zoom = &sheet->settings.zoom;

	if ((!zoom->dso && !zoom->kernel) || report_cost(table, row, 0)->self.samples)
		return true;

	frame_id frame = sheet_row_site(sheet, table, row).frame;

	return !frame.n || zoom_has_frame(zoom, sheet->report.profile, frame);
}

void row_choice_list(const struct sheet *sheet, const struct report_table *table,
		     struct row_filter filter, struct u32_vector *rows)
{
	AUTO_FREE bool *matches = filter.text ? find_matches(sheet, table, filter.text) : NULL;

	vector_each(row, &table->shown)
		if ((!matches || matches[*row]) &&
		    report_row_percent(&sheet->report, table, *row) >= filter.percent_limit &&
		    is_in_zoom(sheet, table, *row))
			vector_push(rows, *row);
}

/** Adds to each row's score what it earns in @column. */
static void score_column(const struct outline *outline, size_t column, const struct outline *old,
			 uint32_t *scores)
{
	const struct report *report = &outline->sheet->report;
	const struct report_column *own = &report->columns.items[column];
	const struct cell *was =
		sheet_cell(old->sheet, old->table, outline_row(old, old->cursor), own->key->name);
	const struct cell *same = was ? cell_table_find(&own->cells, was) : NULL;
	uint32_t score = strcmp(own->key->name, "symbol") ? SAME_CELL : SAME_SYMBOL;

	for (size_t i = 0; same && i < outline->rows.count; i++)
		if (report_cell(report, outline->table, outline->rows.items[i], column) == same)
			scores[i] += score;
}

/** This finds the way from an inlined function to its host, and from a function to its DSO. */
static void score_code(const struct outline *outline, const struct outline *old, uint32_t *scores)
{
	const struct sheet *sheet = outline->sheet;
	const struct profile *profile = sheet->report.profile;
	frame_id frame =
		sheet_row_site(old->sheet, old->table, outline_row(old, old->cursor)).frame;
	const struct frame *was = profile_frame(profile, frame);
	bool by_function = sheet->has_functions && old->sheet->has_functions;
	ptrdiff_t column = sheet->code_column;

	for (size_t i = 0; frame.n && column >= 0 && i < outline->rows.count; i++) {
		const struct cell *cell =
			report_cell(&sheet->report, outline->table, outline->rows.items[i], column);
		const struct frame *own = profile_frame(profile, cell->example.frame);

		if (by_function && was->function.n && own->function.n == was->function.n)
			scores[i] += SAME_FUNCTION;
		if (!by_function && own->dso.n == was->dso.n)
			scores[i] += SAME_DSO;
	}
}

bool row_choice_find_like(const struct outline *outline, const struct outline *old,
			  size_t *position)
{
	const struct sheet *sheet = outline->sheet;
	AUTO_FREE uint32_t *scores = xcalloc(outline->rows.count, sizeof(*scores));
	size_t best = 0;

	for (size_t column = 0; column < sheet->layout.columns.count; column++)
		if (!sort_key_is_measure(&sheet->layout.columns.items[column]))
			score_column(outline, column, old, scores);
	score_code(outline, old, scores);
	for (size_t i = 1; i < outline->rows.count; i++)
		best = scores[i] > scores[best] ? i : best;

	// Another function of the same command is no likelier to be wanted than the first row.
	bool needs_function = sheet->has_functions && old->sheet->has_functions;

	if (scores[best] < (needs_function ? SAME_FUNCTION : SAME_CELL))
		return false;
	*position = best;
	return true;
}
