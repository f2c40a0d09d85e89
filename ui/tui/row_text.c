#include "ui/tui/row_text.h"

#include "ui/report/printed_table.h"
#include "ui/write/colour.h"

enum {
	GAP = 2,
	LEVEL_INDENT = 3,
	LEAST_KEY_WIDTH = 12,
	LEAST_DSO_WIDTH = sizeof("[kernel.kallsyms]") - 1
};

static bool is_measure(const struct row_format *format, size_t column)
{
	return sort_key_is_measure(&format->sheet->layout.columns.items[column]);
}

static size_t natural_width(const struct row_format *format, size_t column)
{
	const struct sheet *sheet = format->sheet;
	size_t width = (format->full_names ? &sheet->widths : &sheet->short_widths)->items[column];

	if (column_is_of_other_events(&sheet->report, format->table, column))
		return 0;
	if (is_measure(format, column))
		width = (width + 1) * format->table->event_count - 1;
	return max_u64(width, strlen(sheet_column_title(sheet, column)));
}

/** Names of functions get three times the room of other keys. */
static size_t claim(const struct row_format *format, size_t column)
{
	const struct sort_key *key = &format->sheet->layout.columns.items[column];

	return key->needs_symbols || key->needs_lines ? 3 : 1;
}

static void narrow_keys(struct row_format *format, size_t room)
{
	uint32_t *widths = format->widths.items;
	size_t claims = 0;

	for (size_t column = 0; column < format->widths.count; column++) {
		room -= min_u64(room, GAP + (is_measure(format, column) ? widths[column] : 0));
		claims += is_measure(format, column) ? 0 : claim(format, column);
	}
	for (size_t column = 0; claims && column < format->widths.count; column++) {
		if (is_measure(format, column))
			continue;

		bool is_dso = !strcmp(format->sheet->layout.columns.items[column].name, "dso");
		size_t least = max_u64(is_dso ? LEAST_DSO_WIDTH : LEAST_KEY_WIDTH,
				       strlen(sheet_column_title(format->sheet, column)));

		widths[column] = min_u64(widths[column],
					 max_u64(least, room * claim(format, column) / claims));
		room -= min_u64(room, widths[column]);
		claims -= claim(format, column);
	}
}

void row_format_init(struct row_format *format, const struct sheet *sheet,
		     const struct report_table *table, const struct u32_vector *fixed,
		     bool full_names, int screen_width)
{
	size_t count = sheet->layout.columns.count;

	*format = (struct row_format){ sheet, table, .full_names = full_names };
	for (size_t column = 0; column < count; column++)
		vector_push(&format->widths, natural_width(format, column));
	if (!full_names && !sheet->layout.levels)
		narrow_keys(format, screen_width);
	for (size_t column = 0; column < min_u64(count, fixed->count); column++)
		format->widths.items[column] = fixed->items[column] ?: format->widths.items[column];
	for (size_t column = 0; column < count && is_measure(format, column); column++)
		format->measures_width += GAP + format->widths.items[column];
}

void row_format_fini(struct row_format *format)
{
	vector_fini(&format->widths);
}

/** A number is never cut short, as it would read as another number. Nor is the last column. */
static void add_field(const struct row_format *format, size_t column, struct text *field,
		      bool is_number, struct text *text)
{
	size_t width = format->widths.items[column];
	size_t used = text_columns(field->items, field->count);
	bool is_last = column + 1 == format->widths.count;

	if (!width)
		return;
	if (used > width && !is_number && !is_last) {
		used = text_clip(field, 0, width - 1) + 1;
		text_add(field, "…");
	}

	ptrdiff_t padding = (ptrdiff_t)width - (ptrdiff_t)used;

	text_repeat(text, ' ', column ? GAP : GAP - 1);
	text_repeat(text, ' ', is_measure(format, column) ? padding : 0);
	text_add_bytes(text, field->items, field->count);
	text_repeat(text, ' ', is_measure(format, column) || is_last ? 0 : padding);
}

void row_text_add_titles(const struct row_format *format, struct text *text)
{
	AUTO(text_fini) struct text field = { 0 };

	text_add_char(text, ' ');
	for (size_t column = 0; column < format->widths.count; column++) {
		if (format->table->nests.count && !is_measure(format, column))
			continue;
		field.count = 0;
		text_add_visible(&field, sheet_column_title(format->sheet, column));
		add_field(format, column, &field, false, text);
	}
	if (format->table->nests.count) {
		text_repeat(text, ' ', GAP);
		hierarchy_add_title(&format->sheet->layout, text);
	}
}

static void add_measure(const struct row_format *format, uint32_t row, size_t column,
			struct text *text)
{
	const struct sheet *sheet = format->sheet;
	enum key_kind kind = sheet->layout.columns.items[column].kind;
	int width = (int)sheet->widths.items[column];

	for (size_t member = 0; member < format->table->event_count; member++) {
		uint64_t value = row_cost_measure(report_cost(format->table, row, member), kind);
		uint64_t whole = report_whole(&sheet->report, format->table, member, kind);

		text_add(text, member ? " " : "");
		if (kind == MEASURE_SAMPLES || kind == MEASURE_PERIOD)
			text_add_decimal(text, value, width, ' ');
		else
			colour_add_percent(text, value, whole, width - 1, false);
	}
}

void row_text_add(const struct row_format *format, uint32_t row, char mark, struct text *text)
{
	AUTO(text_fini) struct text field = { 0 };
	ptrdiff_t indent = (ptrdiff_t)hierarchy_level(format->table, row) * LEVEL_INDENT;

	text_add_char(text, mark);
	for (size_t column = 0; column < format->widths.count; column++) {
		bool is_number = true;

		if (!hierarchy_shows(&format->sheet->report, format->table, row, column))
			continue;
		field.count = 0;
		if (is_measure(format, column)) {
			add_measure(format, row, column, &field);
		} else {
			struct cell cell = report_shown_cell(&format->sheet->report, format->table,
							     row, column);

			text_repeat(text, ' ', indent);
			indent = 0;
			sheet_add_cell(&cell, format->full_names, &field);
			is_number = !cell.text && !cell.marker;
		}
		add_field(format, column, &field, is_number, text);
	}
}
