#include "ui/text/report_text.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "ui/text/colour.h"
#include "ui/text/graph_text.h"
#include "util/analysis/row_graphs.h"
#include "util/base/parallel.h"

enum {
	PERCENT_WIDTH = 8,
	COUNT_WIDTH = 12,
	ID_WIDTH = 7,
	ROWS_PER_BATCH = 512
};

static const char *const key_of_filter[] = {
	[FILTER_DSO] = "dso",
	[FILTER_COMM] = "comm",
	[FILTER_SYMBOL] = "symbol",
};

struct printed_column {
	size_t column;		     // of the report, or of the figures
	const struct sort_key *key;  // NULL for a figure
	size_t width;		     // for a measure, of each event's number
};

struct printer {
	const struct report *report;
	const struct report_style *style;
	struct output *output;
	const struct report_table *table;
	const struct figures *figures;	// or NULL

	VECTOR(struct printed_column) columns;
	struct u32_vector batch_starts;	 // positions among the shown rows, and their end

	pthread_mutex_t lock;
	struct text *texts;  // for each batch, and one more; empty unless it waits to be written
	size_t next_batch;
	atomic_bool is_stopped;
};

static void add_cell(const struct cell *cell, struct text *text)
{
	if (cell->marker)
		text_add_bytes(text, (char[]){ '[', cell->marker, ']', ' ' }, 4);
	if (cell->form == CELL_THREAD) {
		text_printf(text, "%*d:", ID_WIDTH, (int)cell->number);
		text_add_visible(text, cell->text);
	} else {
		cell_format(cell, text_add_visible, text);
	}
}

static bool is_count(const struct sort_key *key)
{
	return key->kind == MEASURE_SAMPLES || key->kind == MEASURE_PERIOD;
}

static const char *title_of(const struct printer *printer, const struct printed_column *column)
{
	const struct sort_key *key = column->key;

	if (!key)
		return printer->figures->columns.items[column->column].title;
	return key->kind == MEASURE_SELF && printer->report->options.children ? "Self" : key->title;
}

static size_t natural_width(const struct printer *printer, size_t column)
{
	const struct report_column *source = &printer->report->columns.items[column];

	if (sort_key_is_measure(source->key))
		return is_count(source->key) ? COUNT_WIDTH : PERCENT_WIDTH;

	size_t width = max_u64(strlen(source->key->title), source->key->least_width);
	const struct u32_vector *shown = &printer->table->shown;
	bool shows_all = shown->count == printer->table->rows.count;
	AUTO_FREE bool *is_shown = xcalloc(source->cells.count, sizeof(*is_shown));
	AUTO(text_fini) struct text text = { 0 };

	// Rows are much quicker to visit in the order in which they lie.
	for (uint32_t i = 0; i < shown->count; i++)
		is_shown[report_cell(printer->report, printer->table,
				     shows_all ? i : shown->items[i], column) -
			 source->cells.items] = true;
	for (size_t i = 0; i < source->cells.count; i++) {
		if (!is_shown[i])
			continue;
		text.count = 0;
		add_cell(&source->cells.items[i], &text);
		if (text.count > width)
			width = max_u64(width, text_columns(text.items, text.count));
	}
	return width;
}

static bool is_fixed_by_filter(const struct printer *printer, const struct sort_key *key)
{
	for (enum filter_kind kind = 0; kind < ARRAY_LEN(key_of_filter); kind++)
		if (!strcmp(key->name, key_of_filter[kind]))
			return filter_only_name(printer->style->filter, kind);
	return false;
}

/** Callers are rows too, and they need not have the one name that the filter lets through. */
static bool is_redundant(const struct printer *printer, size_t column)
{
	const struct report *report = printer->report;
	const struct report_table *table = printer->table;

	if (!is_fixed_by_filter(printer, report->columns.items[column].key))
		return false;
	if (!report->options.children)
		return true;
	vector_each(row, &table->shown)
		if (report_cell(report, table, *row, column) !=
		    report_cell(report, table, table->shown.items[0], column))
			return false;
	return true;
}

static bool is_of_other_events(const struct printer *printer, size_t column)
{
	if (!printer->report->columns.items[column].key->is_of_some_events)
		return false;
	vector_each(row, &printer->table->shown)
		if (report_cell(printer->report, printer->table, *row, column)->form != CELL_ABSENT)
			return false;
	return true;
}

static void choose_columns(struct printer *printer)
{
	const struct report *report = printer->report;
	const struct u32_vector *widths = &printer->style->widths;
	bool has_free_key = false;

	vector_each(column, &report->columns)
		has_free_key |= !sort_key_is_measure(column->key) &&
				!is_redundant(printer, column - report->columns.items);
	for (size_t i = 0; printer->figures && i < printer->figures->columns.count; i++) {
		const struct figure *figure = &printer->figures->columns.items[i];

		vector_push(&printer->columns,
			    (struct printed_column){
				    i, NULL, max_u64(figure->least_width, strlen(figure->title)) });
	}
	for (size_t i = 0; i < report->columns.count; i++) {
		const struct sort_key *key = report->columns.items[i].key;
		size_t width = i < widths->count ? widths->items[i] : 0;

		if (printer->figures &&
		    (key->kind == MEASURE_SELF || key->kind == MEASURE_CHILDREN))
			continue;
		if (is_of_other_events(printer, i) &&
		    (printer->columns.count || i + 1 < report->columns.count))
			continue;
		if (!has_free_key || !is_redundant(printer, i))
			vector_push(&printer->columns,
				    (struct printed_column){ i, key,
							     width ?: natural_width(printer, i) });
	}
}

static size_t full_width(const struct printer *printer, const struct printed_column *column)
{
	if (!column->key || !sort_key_is_measure(column->key))
		return column->width;
	return max_u64(column->width * printer->table->event_count,
		       strlen(title_of(printer, column)));
}

static void add_titles(const struct printer *printer, struct text *text)
{
	const char *separator = "# ";

	vector_each(column, &printer->columns) {
		int width = (int)full_width(printer, column);

		text_printf(text, "%s%*.*s", separator,
			    !column->key || sort_key_is_measure(column->key) ? width : -width,
			    width, title_of(printer, column));
		separator = printer->style->separator ?: "  ";
	}
	text_add_char(text, '\n');
	if (printer->style->separator)
		return;
	vector_each(column, &printer->columns) {
		text_add(text, column == printer->columns.items ? "# " : "  ");
		text_repeat(text, '.', (ptrdiff_t)full_width(printer, column));
	}
	text_add(text, "\n#\n");
}

static void add_event_names(const struct printer *printer, struct text *text)
{
	const struct report_table *table = printer->table;
	const struct profile_event *events =
		&printer->report->profile->events.items[table->first_event];
	bool was_grouped = table->event_count > 1 && events[1].leader == table->first_event;

	text_add(text, table->event_count > 1 ? " of events '" : " of event '");
	if (was_grouped) {
		text_add_visible(text, events->group_name ?: "anon group");
		text_add(text, " { ");
	}
	for (size_t i = 0; i < table->event_count; i++) {
		text_add(text, i ? ", " : "");
		text_add_visible(text, events[i].name);
	}
	text_add(text, was_grouped ? " }'\n" : "'\n");
}

static void add_heading(const struct printer *printer, struct text *text)
{
	struct weight total = { 0 };
	const char *unit = " KMG";

	for (size_t member = 0; member < printer->table->event_count; member++)
		weight_add(&total, report_total(printer->report, printer->table, member));
	for (; total.samples > 1000 && unit[1]; unit++)
		total.samples /= 1000;
	text_printf(text, "# Samples: %" PRIu64 "%c", total.samples, *unit);
	add_event_names(printer, text);
	text_printf(text, "# %s: %" PRIu64 "\n#\n",
		    printer->style->by_weight ? "Total weight " : "Event count (approx.)",
		    total.period);
}

static void add_measure(const struct printer *printer, const struct printed_column *column,
			uint32_t row, struct text *text)
{
	const struct report_style *style = printer->style;
	// With a separator, numbers stand at the left of their column.
	int width = style->separator ? 0 : (int)column->width - 1;
	size_t start = text->count;

	for (size_t member = 0; member < printer->table->event_count; member++) {
		uint64_t value = row_cost_measure(report_cost(printer->table, row, member),
						  column->key->kind);

		text_add_char(text, ' ');
		if (is_count(column->key))
			text_add_decimal(text, value, width, ' ');
		else
			colour_add_percent(
				text, value,
				report_total(printer->report, printer->table, member).period,
				width ? width - 1 : 0, style->colour && !style->separator);
	}
	text_repeat(text, ' ',
		    (ptrdiff_t)full_width(printer, column) - (ptrdiff_t)(text->count - start));
}

static void add_figure(const struct printer *printer, const struct printed_column *column,
		       uint32_t row, struct text *text)
{
	const struct report_style *style = printer->style;
	AUTO(text_fini) struct text value = { 0 };
	const char *colour =
		printer->figures->add(printer->figures->context, row, column->column, &value);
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
	if (cell->form == CELL_NUMBER || cell->form == CELL_NEGATIVE || cell->form == CELL_CPU ||
	    cell->form == CELL_TIME)
		return SIZE_MAX;
	return cell->form == CELL_THREAD ? max_u64(width, ID_WIDTH + 1) : width;
}

static void add_row(const struct printer *printer, uint32_t row, struct text *text)
{
	const char *separator = printer->style->separator;
	size_t row_start = text->count;

	vector_each(column, &printer->columns) {
		if (!separator || column != printer->columns.items)
			text_add(text, separator ?: "  ");
		if (!column->key || sort_key_is_measure(column->key)) {
			(column->key ? add_measure : add_figure)(printer, column, row, text);
			continue;
		}

		size_t start = text->count;
		bool is_last = column == &vector_last(&printer->columns);
		struct cell cell =
			report_shown_cell(printer->report, printer->table, row, column->column);

		add_cell(&cell, text);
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
	if (row_has_graph(printer->report, printer->table, row))
		graph_text_add(printer->report, printer->table, row, printer->style, text);
}

/** Sorted rows lie all over memory. Asked for together, their cache misses overlap. */
static void prefetch_batch(const struct printer *printer, size_t batch)
{
	for (size_t i = printer->batch_starts.items[batch];
	     i < printer->batch_starts.items[batch + 1]; i++) {
		uint32_t row = printer->table->shown.items[i];

		__builtin_prefetch(report_cost(printer->table, row, 0));
		vector_each(column, &printer->columns) {
			if (!column->key || sort_key_is_measure(column->key))
				continue;

			const struct cell *cell =
				report_cell(printer->report, printer->table, row, column->column);

			__builtin_prefetch(cell);
			__builtin_prefetch(&cell->example);
		}
	}
}

/**
 * Graphs differ widely in cost, so a worker does not wait for its turn: whoever ends the oldest
 * batch writes those that are ready. A slow reader holds the lock, and so holds everyone back.
 */
static void print_batch(void *context, UNUSED unsigned worker, size_t batch)
{
	struct printer *printer = context;
	struct text text = { 0 };

	if (printer->is_stopped)
		return;
	prefetch_batch(printer, batch);
	for (size_t i = printer->batch_starts.items[batch];
	     i < printer->batch_starts.items[batch + 1]; i++)
		add_row(printer, printer->table->shown.items[i], &text);
	pthread_mutex_lock(&printer->lock);
	printer->texts[batch] = text;
	for (; printer->texts[printer->next_batch].count; printer->next_batch++) {
		struct text *ready = &printer->texts[printer->next_batch];

		output_write(printer->output, ready->items, ready->count);
		text_fini(ready);
	}
	printer->is_stopped = printer->output->stopped;
	pthread_mutex_unlock(&printer->lock);
}

static void write_rows(struct printer *printer)
{
	const struct report_table *table = printer->table;
	uint64_t heavy = report_total(printer->report, table, 0).period / 1000;

	for (uint32_t i = 0, size = ROWS_PER_BATCH; i < table->shown.count; i++, size++) {
		uint32_t row = table->shown.items[i];

		// The graph of a heavy row is work enough by itself.
		if (size == ROWS_PER_BATCH ||
		    (table->graphs && report_row_period(printer->report, table, row) > heavy)) {
			vector_push(&printer->batch_starts, i);
			size = 0;
		}
	}
	vector_push(&printer->batch_starts, table->shown.count);
	printer->texts = xcalloc(printer->batch_starts.count, sizeof(*printer->texts));
	parallel_for(printer->report->options.jobs, printer->batch_starts.count - 1, print_batch,
		     printer);
	for (size_t batch = printer->next_batch; batch < printer->batch_starts.count; batch++)
		text_fini(&printer->texts[batch]);
	free(printer->texts);
}

static void add_preamble(const struct printer *printer, struct text *text)
{
	uint64_t lost = 0;

	for (enum filter_kind kind = 0; kind < ARRAY_LEN(key_of_filter); kind++) {
		const char *name = filter_only_name(printer->style->filter, kind);

		if (name &&
		    layout_find(printer->report->options.layout, key_of_filter[kind]) >= 0) {
			text_printf(text, "# %s: ", key_of_filter[kind]);
			text_add_visible(text, name);
			text_add_char(text, '\n');
		}
	}
	vector_each(event, &printer->report->profile->events)
		lost += event->lost_samples;
	text_printf(text, "#\n# Total Lost Samples: %" PRIu64 "\n#\n", lost);
}

struct error *report_style_check(const struct report_style *style)
{
	if (style->separator && !strcmp(style->separator, "."))
		return error_new(
			"-t: '.' cannot be the separator, as it stands in for one within a name");
	return NULL;
}

void report_text_write_table(const struct report *report, const struct report_table *table,
			     const struct report_style *style, const struct figures *figures,
			     struct output *output)
{
	struct printer printer = { report, style,   output,
				   table,  figures, .lock = PTHREAD_MUTEX_INITIALIZER };

	choose_columns(&printer);
	if (!style->quiet)
		add_titles(&printer, &output->text);
	write_rows(&printer);
	vector_fini(&printer.columns);
	vector_fini(&printer.batch_starts);
}

void report_text_write(const struct report *report, const struct report_style *style,
		       struct output *output)
{
	struct printer printer = { .report = report, .style = style };

	if (!style->quiet)
		add_preamble(&printer, &output->text);
	vector_each(table, &report->tables) {
		printer.table = table;
		if (!style->quiet)
			add_heading(&printer, &output->text);
		report_text_write_table(report, table, style, NULL, output);
		text_add(&output->text, "\n\n");
	}
}
