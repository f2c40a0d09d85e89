#include "ui/report/printed_table.h"

#include <inttypes.h>

#include "ui/report/report_text.h"
#include "ui/write/colour.h"
#include "ui/write/short_name.h"
#include "util/report/hierarchy.h"
#include "util/report/row_graphs.h"

enum {
	PERCENT_WIDTH = 8,
	COUNT_WIDTH = 12,
	ID_WIDTH = 7,
	LEVEL_INDENT = 3,
};

static const char *const key_of_filter[] = {
	[FILTER_DSO] = "dso",
	[FILTER_COMM] = "comm",
	[FILTER_SYMBOL] = "symbol",
};

/** The room that the deepest rows of a hierarchy need for their indent. */
static int hierarchy_indent(const struct printed_table *printed)
{
	unsigned levels = printed->report->options.layout->levels;

	return levels && !printed->style->separator ? (int)(levels - 1) * LEVEL_INDENT : 0;
}

/** The offset of a cell's example, and perf's letter for the kind of file that named it. */
static void add_address(const struct profile *profile, const struct cell *cell, struct text *text)
{
	static const char letters[] = {
		[DSO_FILE] = 'd', [DSO_VDSO] = 'd',   [DSO_JIT] = 'j',	  [DSO_JITDUMP] = 'j',
		[DSO_DATA] = '!', [DSO_KERNEL] = 'k', [DSO_MODULE] = 'K', [DSO_KSYMBOL] = 'k'
	};
	const struct frame *frame = profile_frame(profile, cell->example.frame);

	text_printf(text, "%-#18" PRIx64 " %c ", frame_address(frame),
		    frame->function.n ? letters[frame_dso(profile, frame)->kind] : '!');
}

static void add_cell(const struct printed_table *printed, const struct cell *cell,
		     struct text *text)
{
	if (cell->marker && printed->report->options.naming.addresses)
		add_address(printed->report->profile, cell, text);
	if (cell->marker)
		text_add_bytes(text, (char[]){ '[', cell->marker, ']', ' ' }, 4);
	if (cell->form == CELL_THREAD) {
		text_printf(text, "%*d:", ID_WIDTH, (int)cell->number);
		text_add_visible(text, cell->text);
	} else {
		cell_format(cell, printed->style->short_names ? short_name_add : text_add_visible,
			    text);
	}
}

static bool is_count(const struct sort_key *key)
{
	return key->kind == MEASURE_SAMPLES || key->kind == MEASURE_PERIOD;
}

static const char *title_of(const struct printed_table *printed,
			    const struct printed_column *column)
{
	const struct sort_key *key = column->key;

	if (!key)
		return printed->figures->columns.items[column->column].title;
	return key->kind == MEASURE_SELF && printed->report->options.children ? "Self" : key->title;
}

static size_t natural_width(const struct printed_table *printed, size_t column)
{
	const struct report_column *source = &printed->report->columns.items[column];

	if (sort_key_is_measure(source->key))
		return is_count(source->key) ? COUNT_WIDTH : PERCENT_WIDTH;

	size_t width = max_u64(strlen(source->key->title), source->key->least_width);
	const struct u32_vector *shown = &printed->table->shown;
	bool shows_all = shown->count == printed->table->rows.count;
	AUTO_FREE bool *is_shown = xcalloc(source->cells.count, sizeof(*is_shown));
	AUTO(text_fini) struct text text = { 0 };

	// Rows are much quicker to visit in the order in which they lie.
	for (uint32_t i = 0; i < shown->count; i++)
		is_shown[report_cell(printed->report, printed->table,
				     shows_all ? i : shown->items[i], column) -
			 source->cells.items] = true;
	for (size_t i = 0; i < source->cells.count; i++) {
		if (!is_shown[i])
			continue;
		text.count = 0;
		add_cell(printed, &source->cells.items[i], &text);
		if (text.count > width)
			width = max_u64(width, text_columns(text.items, text.count));
	}
	return width;
}

static bool is_fixed_by_filter(const struct printed_table *printed, const struct sort_key *key)
{
	for (enum filter_kind kind = 0; kind < ARRAY_LEN(key_of_filter); kind++)
		if (!strcmp(key->name, key_of_filter[kind]))
			return filter_only_name(printed->style->filter, kind);
	return false;
}

/** Callers are rows too, and the one name that the filter lets through may be that of overloads. */
static bool is_redundant(const struct printed_table *printed, size_t column)
{
	const struct report *report = printed->report;
	const struct report_table *table = printed->table;
	const struct sort_key *key = report->columns.items[column].key;

	if (!is_fixed_by_filter(printed, key) || (report->selection->of_rows && key->needs_symbols))
		return false;
	vector_each(row, &table->shown) {
		const struct cell *cell = report_cell(report, table, *row, column);
		const struct cell *first =
			report_cell(report, table, table->shown.items[0], column);

		if (cell != first &&
		    (report->options.children || strcmp(cell->text ?: "", first->text ?: "") != 0))
			return false;
	}
	return true;
}

bool column_is_of_other_events(const struct report *report, const struct report_table *table,
			       size_t column)
{
	if (!report->columns.items[column].key->is_of_some_events)
		return false;
	vector_each(row, &table->shown)
		if (report_cell(report, table, *row, column)->form != CELL_ABSENT)
			return false;
	return true;
}

void printed_table_choose_columns(struct printed_table *printed)
{
	const struct report *report = printed->report;
	const struct u32_vector *widths = &printed->style->widths;
	bool has_free_key = false;

	vector_each(column, &report->columns)
		has_free_key |= !sort_key_is_measure(column->key) &&
				!is_redundant(printed, column - report->columns.items);
	if (printed->table->nests.count) {
		has_free_key = false;  // no level is left out
		printed->has_rows_below = xcalloc(printed->table->rows.count, sizeof(bool));
		vector_each(row, &printed->table->shown)
			if (hierarchy_level(printed->table, *row))
				printed->has_rows_below[printed->table->nests.items[*row].parent] =
					true;
	}
	for (size_t i = 0; printed->figures && i < printed->figures->columns.count; i++) {
		const struct figure *figure = &printed->figures->columns.items[i];

		vector_push(&printed->columns,
			    (struct printed_column){
				    i, NULL, max_u64(figure->least_width, strlen(figure->title)) });
	}
	for (size_t i = 0; i < report->columns.count; i++) {
		const struct sort_key *key = report->columns.items[i].key;
		size_t width = i < widths->count ? widths->items[i] : 0;

		if (printed->figures &&
		    (key->kind == MEASURE_SELF || key->kind == MEASURE_CHILDREN))
			continue;
		if (column_is_of_other_events(report, printed->table, i) &&
		    (printed->columns.count || i + 1 < report->columns.count))
			continue;
		if (!has_free_key || !is_redundant(printed, i))
			vector_push(&printed->columns,
				    (struct printed_column){ i, key,
							     width ?: natural_width(printed, i) });
	}
}

static size_t full_width(const struct printed_table *printed, const struct printed_column *column)
{
	if (!column->key || !sort_key_is_measure(column->key))
		return column->width;

	size_t members = 0;

	for (size_t member = 0; member < printed->table->event_count; member++)
		members += report_shows_member(printed->report, printed->table, member);
	return max_u64(column->width * members, strlen(title_of(printed, column)));
}

static void add_hierarchy_titles(const struct printed_table *printed, struct text *text)
{
	const char *gap = printed->style->separator ?: "  ";
	size_t start = text->count + strlen("# ");

	text_printf(text, "# %*s", hierarchy_indent(printed), "");
	vector_each(column, &printed->columns)
		if (sort_key_is_measure(column->key))
			text_printf(text, "%*s%s", (int)full_width(printed, column),
				    title_of(printed, column), gap);

	size_t keys = text->count;

	hierarchy_add_title(printed->report->options.layout, text);

	size_t end = text->count;

	if (!printed->style->separator) {
		text_add(text, "\n# ");
		text_repeat(text, '.', (ptrdiff_t)(keys - start - strlen(gap)));
		text_add(text, gap);
		text_repeat(text, '.', (ptrdiff_t)(end - keys));
		text_add(text, "\n#");
	}
	text_add_char(text, '\n');
}

void printed_table_add_titles(const struct printed_table *printed, struct text *text)
{
	const char *separator = "# ";

	if (printed->table->nests.count) {
		add_hierarchy_titles(printed, text);
		return;
	}
	vector_each(column, &printed->columns) {
		int width = (int)full_width(printed, column);

		text_printf(text, "%s%*.*s", separator,
			    !column->key || sort_key_is_measure(column->key) ? width : -width,
			    width, title_of(printed, column));
		separator = printed->style->separator ?: "  ";
	}
	text_add_char(text, '\n');
	if (printed->style->separator)
		return;
	vector_each(column, &printed->columns) {
		text_add(text, column == printed->columns.items ? "# " : "  ");
		text_repeat(text, '.', (ptrdiff_t)full_width(printed, column));
	}
	text_add(text, "\n#\n");
}

static void add_measure(const struct printed_table *printed, const struct printed_column *column,
			uint32_t row, struct text *text)
{
	const struct report_style *style = printed->style;
	// With a separator, numbers stand at the left of their column.
	int width = style->separator ? 0 : (int)column->width - 1;
	size_t start = text->count;

	for (size_t member = 0; member < printed->table->event_count; member++) {
		uint64_t value = row_cost_measure(report_cost(printed->table, row, member),
						  column->key->kind);

		if (!report_shows_member(printed->report, printed->table, member))
			continue;
		text_add_char(text, ' ');
		if (is_count(column->key))
			text_add_decimal(text, value, width, ' ');
		else
			colour_add_percent(text, value,
					   report_whole(printed->report, printed->table, member,
							column->key->kind),
					   width ? width - 1 : 0,
					   style->colour && !style->separator);
	}
	text_repeat(text, ' ',
		    (ptrdiff_t)full_width(printed, column) - (ptrdiff_t)(text->count - start));
}

static void add_figure(const struct printed_table *printed, const struct printed_column *column,
		       uint32_t row, struct text *text)
{
	const struct report_style *style = printed->style;
	AUTO(text_fini) struct text value = { 0 };
	const char *colour =
		printed->figures->add(printed->figures->context, row, column->column, &value);
	bool is_coloured = colour && style->colour && !style->separator;

	text_printf(text, "%s%*s%s", is_coloured ? colour : "",
		    style->separator ? -(int)column->width : (int)column->width,
		    text_string(&value), is_coloured ? COLOUR_OFF : "");
}

/** So that a name can never be taken for two columns. */
static void mask_separator(struct text *text, size_t start, const char *separator)
{
	size_t length = strlen(separator);

	for (char *at; length && (at = memmem(text->items + start, text->count - start, separator,
					      length));) {
		memset(at, '.', length);
		start = at + length - text->items;
	}
}

/** A number that is cut short would read as another number. */
static size_t clip_width(const struct cell *cell, size_t width)
{
	if (cell_is_number(cell))
		return SIZE_MAX;
	return cell->form == CELL_THREAD ? max_u64(width, ID_WIDTH + 1) : width;
}

void printed_table_add_row(const struct printed_table *printed, uint32_t row, struct text *text)
{
	const char *separator = printed->style->separator;
	size_t row_start = text->count;
	int indent = (int)hierarchy_level(printed->table, row) * LEVEL_INDENT;
	int before_keys = hierarchy_indent(printed);
	bool is_first = true;

	text_repeat(text, ' ', indent);
	vector_each(column, &printed->columns) {
		if (column->key &&
		    !hierarchy_shows(printed->report, printed->table, row, column->column))
			continue;
		if (!separator || !is_first)
			text_add(text, separator ?: "  ");
		is_first = false;
		if (!column->key || sort_key_is_measure(column->key)) {
			(column->key ? add_measure : add_figure)(printed, column, row, text);
			continue;
		}

		text_repeat(text, ' ', before_keys);
		before_keys = 0;

		size_t start = text->count;
		bool is_last = column == &vector_last(&printed->columns);
		struct cell cell =
			report_shown_cell(printed->report, printed->table, row, column->column);

		add_cell(printed, &cell, text);
		if (separator && text->count > start)
			mask_separator(text, start, separator);
		// One long C++ name would pad every line past the edge of the screen.
		if (is_last && text->count - start <= column->width)
			break;

		size_t used = text_clip(text, start, clip_width(&cell, column->width));

		text_repeat(text, ' ', is_last ? 0 : (ptrdiff_t)column->width - (ptrdiff_t)used);
	}
	while (!separator && text->count > row_start && vector_last(text) == ' ')
		text->count--;
	text_add_char(text, '\n');
	if (hierarchy_is_inner(printed->table, row) && !printed->has_rows_below[row] && !separator)
		text_printf(text, "%*sno entry >= %.2f%%\n", indent + 2 * LEVEL_INDENT, "",
			    printed->report->options.percent_limit);
	if (row_has_graph(printed->report, printed->table, row))
		graph_text_add(printed->report, printed->table, row, printed->style, text);
}

void printed_table_prefetch_row(const struct printed_table *printed, uint32_t row)
{
	__builtin_prefetch(report_cost(printed->table, row, 0));
	vector_each(column, &printed->columns) {
		if (!column->key || sort_key_is_measure(column->key))
			continue;

		const struct cell *cell =
			report_cell(printed->report, printed->table, row, column->column);

		__builtin_prefetch(cell);
		__builtin_prefetch(&cell->example);
	}
}

void printed_table_fini(struct printed_table *printed)
{
	vector_fini(&printed->columns);
	free(printed->has_rows_below);
}

void printed_table_add_fixed_keys(const struct report *report, const struct filter *filter,
				  struct text *text)
{
	for (enum filter_kind kind = 0; kind < ARRAY_LEN(key_of_filter); kind++) {
		const char *name = filter_only_name(filter, kind);

		if (name && layout_find(report->options.layout, key_of_filter[kind]) >= 0) {
			text_printf(text, "# %s: ", key_of_filter[kind]);
			text_add_visible(text, name);
			text_add_char(text, '\n');
		}
	}
}
