#include "ui/diff/diff_output.h"

#include "ui/report/report_table.h"

enum {
	DECIMALS = 6
};

struct writer {
	const struct comparison *comparison;
	const struct report *report;
	const struct diff_options *options;
	struct table *table;
};

static void add_change(const struct writer *writer, const struct report_table *rows, uint32_t row,
		       size_t run)
{
	static const struct diff_options delta = { .method = DIFF_DELTA };
	static const struct diff_options ratio = { .method = DIFF_RATIO };
	struct table *table = writer->table;
	struct share old = diff_share(writer->report, rows, row, 0);
	struct share new = diff_share(writer->report, rows, row, run);

	table_open_record(table);
	table_string(table, "file", writer->comparison->runs.items[run].name);
	table_count(table, "period", new.period);
	table_percent(table, "percent", new.period, new.total);
	table_real(table, "delta", (double)diff_change(&delta, old, new), DECIMALS);
	table_real(table, "ratio", (double)diff_change(&ratio, old, new), DECIMALS);
	if (writer->options->method == DIFF_WEIGHTED)
		table_real(table, "wdiff", (double)diff_change(writer->options, old, new), 0);
	table_close_record(table);
}

static void add_row(const struct writer *writer, const struct report_table *rows, uint32_t row)
{
	struct table *table = writer->table;
	struct share old = diff_share(writer->report, rows, row, 0);

	table_open_record(table);
	report_table_add_keys(table, writer->report, rows, row);
	table_count(table, "baseline_period", old.period);
	table_percent(table, "baseline_percent", old.period, old.total);
	table_open_list(table, "changes", TABLE_SPREADS);
	for (size_t run = 1; run < rows->event_count; run++)
		add_change(writer, rows, row, run);
	table_close_list(table);
	table_close_record(table);
}

static void add_files(const struct writer *writer, const struct report_table *rows)
{
	struct table *table = writer->table;

	table_open_list(table, "files", TABLE_JSON_ONLY);
	for (size_t run = 0; run < rows->event_count; run++) {
		struct weight total = report_total(writer->report, rows, run);

		table_open_record(table);
		table_string(table, "file", writer->comparison->runs.items[run].name);
		table_count(table, "samples", total.samples);
		table_count(table, "period", total.period);
		table_close_record(table);
	}
	table_close_list(table);
}

static void declare_columns(const struct report *report, struct table *table)
{
	static const char *const names[] = {
		"event",  "file",    "baseline_period", "baseline_percent",
		"period", "percent", "delta",		"ratio",
	};

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		table_declare(table, names[i]);
	report_table_declare_keys(table, report);
}

void diff_table_write(const struct comparison *comparison, const struct report *report,
		      const struct diff_options *options, enum table_format format,
		      struct output *output)
{
	struct table *table = table_new(format, output);
	const struct writer writer = { comparison, report, options, table };

	declare_columns(report, table);
	if (!table_is_flat(table))
		table_bool(table, "children", report->options.children);
	table_open_list(table, "events", TABLE_SPREADS);
	vector_each(rows, &report->tables) {
		table_open_record(table);
		table_string(table, table_is_flat(table) ? "event" : "name",
			     report->profile->events.items[rows->first_event].name);
		add_files(&writer, rows);
		table_open_list(table, "rows", TABLE_SPREADS);
		vector_each(row, &rows->shown)
			add_row(&writer, rows, *row);
		table_close_list(table);
		table_close_record(table);
	}
	table_close_list(table);
	table_finish(table);
}
