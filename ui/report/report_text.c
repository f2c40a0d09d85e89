#include "ui/report/report_text.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "ui/report/printed_table.h"
#include "util/system/parallel.h"

enum {
	ROWS_PER_BATCH = 512
};

struct printer {
	const struct printed_table *printed;
	struct output *output;
	struct u32_vector batch_starts;	 // positions among the shown rows, and their end

	pthread_mutex_t lock;
	struct text *texts;  // for each batch, and one more; empty unless it waits to be written
	size_t next_batch;
	atomic_bool is_stopped;
};

static void add_event_names(const struct report *report, const struct report_table *table,
			    struct text *text)
{
	const struct profile_event *events = &report->profile->events.items[table->first_event];
	bool was_grouped = table->event_count > 1 && events[1].leader == table->first_event;

	text_add(text, table->event_count > 1 ? " of events '" : " of event '");
	if (was_grouped) {
		text_add_visible(text, events->group_name ?: "anon group");
		text_add(text, " { ");
	}
	for (size_t i = 0, shown = 0; i < table->event_count; i++) {
		if (!report_shows_member(report, table, i))
			continue;
		text_add(text, shown++ ? ", " : "");
		text_add_visible(text, events[i].name);
	}
	text_add(text, was_grouped ? " }'\n" : "'\n");
}

static void add_heading(const struct report *report, const struct report_table *table,
			const struct report_style *style, struct text *text)
{
	struct weight total = { 0 };
	const char *unit = " KMG";

	for (size_t member = 0; member < table->event_count; member++)
		weight_add(&total, report_total(report, table, member));
	for (; total.samples > 1000 && unit[1]; unit++)
		total.samples /= 1000;
	text_printf(text, "# Samples: %" PRIu64 "%c", total.samples, *unit);
	add_event_names(report, table, text);
	text_printf(text, "# %s: %" PRIu64 "\n#\n",
		    style->by_weight ? "Total weight " : "Event count (approx.)", total.period);
}

/**
 * Graphs differ widely in cost, so a worker does not wait for its turn: whoever ends the oldest
 * batch writes those that are ready. A slow reader holds the lock, and so holds everyone back.
 */
static void print_batch(void *context, UNUSED unsigned worker, size_t batch)
{
	struct printer *printer = context;
	const uint32_t *rows = printer->printed->table->shown.items;
	size_t first = printer->batch_starts.items[batch],
	       end = printer->batch_starts.items[batch + 1];
	struct text text = { 0 };

	if (printer->is_stopped)
		return;
	// Sorted rows lie all over memory. Asked for together, their cache misses overlap.
	for (size_t i = first; i < end; i++)
		printed_table_prefetch_row(printer->printed, rows[i]);
	for (size_t i = first; i < end; i++)
		printed_table_add_row(printer->printed, rows[i], &text);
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
	const struct report *report = printer->printed->report;
	const struct report_table *table = printer->printed->table;
	uint64_t heavy = report_period(report, table) / 1000;

	for (uint32_t i = 0, size = ROWS_PER_BATCH; i < table->shown.count; i++, size++) {
		uint32_t row = table->shown.items[i];

		// The graph of a heavy row is work enough by itself.
		if (size == ROWS_PER_BATCH ||
		    (table->graphs && report_row_period(report, table, row) > heavy)) {
			vector_push(&printer->batch_starts, i);
			size = 0;
		}
	}
	vector_push(&printer->batch_starts, table->shown.count);
	printer->texts = xcalloc(printer->batch_starts.count, sizeof(*printer->texts));
	parallel_for(report->options.jobs, printer->batch_starts.count - 1, print_batch, printer);
	for (size_t batch = printer->next_batch; batch < printer->batch_starts.count; batch++)
		text_fini(&printer->texts[batch]);
	free(printer->texts);
}

static void add_preamble(const struct report *report, const struct report_style *style,
			 struct text *text)
{
	uint64_t lost = 0;

	printed_table_add_fixed_keys(report, style->filter, text);
	vector_each(event, &report->profile->events)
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
	AUTO(printed_table_fini)
	struct printed_table printed = { report, table, style, .figures = figures };
	struct printer printer = { &printed, output, .lock = PTHREAD_MUTEX_INITIALIZER };

	printed_table_choose_columns(&printed);
	if (!style->quiet)
		printed_table_add_titles(&printed, &output->text);
	write_rows(&printer);
	vector_fini(&printer.batch_starts);
}

void report_text_write(const struct report *report, const struct report_style *style,
		       struct output *output)
{
	if (!style->quiet)
		add_preamble(report, style, &output->text);
	vector_each(table, &report->tables) {
		if (!style->quiet)
			add_heading(report, table, style, &output->text);
		report_text_write_table(report, table, style, NULL, output);
		text_add(&output->text, "\n\n");
	}
}
