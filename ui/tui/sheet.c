#include "ui/tui/sheet.h"

#include "ui/write/short_name.h"

enum {
	PERCENT_WIDTH = sizeof("100.00%") - 1
};

bool sheet_settings_equal(const struct sheet_settings *a, const struct sheet_settings *b)
{
	return a->sort == b->sort && a->children == b->children && a->inlines == b->inlines &&
	       a->order == b->order && zoom_equal(&a->zoom, &b->zoom);
}

void sheet_add_cell(const struct cell *cell, bool full_names, struct text *text)
{
	if (cell->marker)
		text_add_bytes(text, (char[]){ '[', cell->marker, ']', ' ' }, 4);
	cell_format(cell, full_names ? text_add_visible : short_name_add, text);
}

const char *sheet_column_title(const struct sheet *sheet, size_t column)
{
	const struct sort_key *key = &sheet->layout.columns.items[column];

	if (key->kind == MEASURE_SELF && sheet->options.children)
		return "Self";
	return key->title + strspn(key->title, " ");
}

static size_t measure_width(const struct sheet *sheet, enum key_kind kind)
{
	uint64_t most = 0;

	if (kind != MEASURE_SAMPLES && kind != MEASURE_PERIOD)
		return PERCENT_WIDTH;
	vector_each(shown, &sheet->selection.shown)
		most = max_u64(most, kind == MEASURE_SAMPLES ? shown->samples : shown->period);

	size_t digits = 1;

	while (most /= 10)
		digits++;
	return digits;
}

/** For a measure, that of one event's number. */
static size_t column_width(const struct sheet *sheet, size_t column, bool full_names)
{
	const struct report_column *source = &sheet->report.columns.items[column];
	size_t width = source->key->least_width;
	AUTO(text_fini) struct text text = { 0 };

	if (sort_key_is_measure(source->key))
		return measure_width(sheet, source->key->kind);
	// The last column is never padded, and it tends to have the most cells.
	for (size_t i = 0; column + 1 < sheet->report.columns.count && i < source->cells.count;
	     i++) {
		text.count = 0;
		sheet_add_cell(&source->cells.items[i], full_names, &text);
		width = max_u64(width, text_columns(text.items, text.count));
	}
	return width;
}

static ptrdiff_t find_first(const struct sheet *sheet, const char *const *names)
{
	ptrdiff_t column = -1;

	while (*names && column < 0)
		column = layout_find(&sheet->layout, *names++);
	return column;
}

static void find_code_column(struct sheet *sheet)
{
	static const char *const within_function[] = { "symbol",	"symoff",
						       "inline",	"srcline",
						       "srcline_outer", "symbol_from",
						       "symbol_to",	NULL };
	static const char *const wider[] = { "dso", "dso_from", "dso_to", NULL };

	sheet->code_column = find_first(sheet, within_function);
	sheet->has_functions = sheet->code_column >= 0;
	if (!sheet->has_functions)
		sheet->code_column = find_first(sheet, wider);
}

void sheet_build(struct sheet *sheet, const struct profile *profile, bool is_relative)
{
	zoom_narrow(&sheet->settings.zoom, profile, is_relative, &sheet->selection);
	sheet->options.layout = &sheet->layout;
	sheet->options.percent_limit = 0;
	report_init(&sheet->report, profile, &sheet->selection, &sheet->options);
	find_code_column(sheet);
	for (size_t column = 0; column < sheet->report.columns.count; column++) {
		vector_push(&sheet->widths, column_width(sheet, column, true));
		vector_push(&sheet->short_widths, column_width(sheet, column, false));
	}
}

void sheet_free(struct sheet *sheet)
{
	report_fini(&sheet->report);
	selection_fini(&sheet->selection);
	layout_fini(&sheet->layout);
	vector_fini(&sheet->widths);
	vector_fini(&sheet->short_widths);
	free(sheet);
}

void sheet_add_keys(const struct sheet *sheet, struct text *text)
{
	size_t start = text->count;

	vector_each(key, &sheet->layout.columns)
		if (!sort_key_is_measure(key))
			text_printf(text, "%s%s", text->count > start ? "," : "", key->name);
}

/** An inner row of a hierarchy has none for the keys below it. */
static bool has_cell(const struct sheet *sheet, const struct report_table *table, uint32_t row,
		     ptrdiff_t column)
{
	return column >= 0 &&
	       sheet->layout.columns.items[column].level <= hierarchy_level(table, row);
}

const struct cell *sheet_cell(const struct sheet *sheet, const struct report_table *table,
			      uint32_t row, const char *name)
{
	ptrdiff_t column = layout_find(&sheet->layout, name);
	const struct cell *cell = has_cell(sheet, table, row, column)
					  ? report_cell(&sheet->report, table, row, column)
					  : NULL;

	return cell && cell->form != CELL_ABSENT ? cell : NULL;
}

struct site sheet_row_site(const struct sheet *sheet, const struct report_table *table,
			   uint32_t row)
{
	if (has_cell(sheet, table, row, sheet->code_column))
		return report_cell(&sheet->report, table, row, sheet->code_column)->example;

	const struct cell *dso = sheet_cell(sheet, table, row, "dso");

	return dso ? dso->example : (struct site){ 0 };
}
