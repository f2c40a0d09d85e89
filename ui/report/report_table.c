#include "ui/report/report_table.h"

#include "util/report/hierarchy.h"

/** A label or a tracepoint's field can have the name of something else in a report or a diff. */
static char *column_name(const struct sort_key *key)
{
	static const char *const taken[] = {
		"event",
		"samples",
		"period",
		"percent",
		"children_period",
		"children_percent",
		"kernel_period",
		"user_period",
		"latency_period",
		"latency_percent",
		"latency_children_period",
		"latency_children_percent",
		"kernel",
		"pid_name",
		"tgid_name",
		"file",
		"baseline_period",
		"baseline_percent",
		"changes",
		"delta",
		"ratio",
		"wdiff",
		"rows",
	};

	for (size_t i = 0; i < ARRAY_LEN(taken); i++)
		if (!strcmp(key->name, taken[i]))
			return xasprintf("key_%s", key->name);
	return xstrdup(key->name);
}

/** Adds the value of a key under its name, and a thread's name beside its number. */
static void add_cell(struct table *table, const struct sort_key *key, const struct cell *cell)
{
	AUTO_FREE char *name = column_name(key);
	AUTO(text_fini) struct text text = { 0 };

	if (cell->form == CELL_ABSENT) {
		table_string(table, name, NULL);
	} else if (cell->form == CELL_NEGATIVE) {
		table_signed(table, name, (int64_t)cell->number);
	} else if (cell->form == CELL_TENTHS) {
		table_real(table, name, (double)cell->number / 10, 1);
	} else if (cell->form == CELL_PERCENT) {
		table_real(table, name, (double)cell->number / 100, 2);
	} else if (cell_is_number(cell)) {
		table_count(table, name, cell->number);
	} else if (cell->form == CELL_THREAD) {
		table_signed(table, name, (int32_t)cell->number);
		text_printf(&text, "%s_name", name);
		table_string(table, text_string(&text), cell->text);
	} else {
		cell_format(cell, text_add, &text);
		table_string(table, name, text_string(&text));
	}
}

void report_table_declare_keys(struct table *table, const struct report *report)
{
	vector_each(column, &report->columns) {
		AUTO_FREE char *name = column_name(column->key);

		if (!sort_key_is_measure(column->key))
			table_declare(table, name);
	}
}

void report_table_add_keys(struct table *table, const struct report *report,
			   const struct report_table *rows, uint32_t row)
{
	for (size_t i = 0; i < report->columns.count; i++) {
		const struct sort_key *key = report->columns.items[i].key;

		if (sort_key_is_measure(key) || !hierarchy_shows(report, rows, row, i))
			continue;

		struct cell cell = report_shown_cell(report, rows, row, i);

		add_cell(table, key, &cell);
		if (!table_is_flat(table) && !strcmp(key->name, "symbol"))
			table_bool(table, "kernel", cell.marker == 'k');
	}
}

static void add_costs(const struct report *report, struct table *table, const struct row_cost *cost,
		      struct weight total)
{
	table_count(table, "samples", cost->self.samples);
	table_count(table, "period", cost->self.period);
	table_percent(table, "percent", cost->self.period, total.period);
	if (report->options.children) {
		table_count(table, "children_period", cost->children_period);
		table_percent(table, "children_percent", cost->children_period, total.period);
	}
	vector_each(column, &report->columns)
		if (column->key->kind == MEASURE_KERNEL || column->key->kind == MEASURE_USER)
			table_count(table,
				    column->key->kind == MEASURE_KERNEL ? "kernel_period"
									: "user_period",
				    row_cost_measure(cost, column->key->kind));
}

static void add_latencies(const struct report *report, struct table *table,
			  const struct row_cost *cost, uint64_t whole)
{
	table_count(table, "latency_period", cost->latency);
	table_percent(table, "latency_percent", cost->latency, whole);
	if (!report->options.children)
		return;
	table_count(table, "latency_children_period", cost->children_latency);
	table_percent(table, "latency_children_percent", cost->children_latency, whole);
}

static void add_row(const struct report *report, const struct report_table *rows, uint32_t row,
		    size_t member, struct table *table)
{
	table_open_record(table);
	add_costs(report, table, report_cost(rows, row, member),
		  report_total(report, rows, member));
	if (layout_has_latency(report->options.layout))
		add_latencies(report, table, report_cost(rows, row, member),
			      report_whole(report, rows, member, MEASURE_LATENCY));
	report_table_add_keys(table, report, rows, row);
	if (hierarchy_is_inner(rows, row))
		table_open_list(table, "rows", TABLE_JSON_ONLY);
	else
		table_close_record(table);
}

/** Closes the inner rows of a hierarchy until @wanted of the @open ones are left. */
static void close_rows(struct table *table, uint32_t open, uint32_t wanted)
{
	for (; open > wanted; open--) {
		table_close_list(table);
		table_close_record(table);
	}
}

static void add_event(const struct report *report, const struct report_table *rows, size_t member,
		      struct table *table)
{
	const struct profile_event *event =
		&report->profile->events.items[rows->first_event + member];
	struct weight total = report_total(report, rows, member);
	uint32_t open = 0;

	table_open_record(table);
	table_string(table, table_is_flat(table) ? "event" : "name", event->name);
	if (!table_is_flat(table)) {
		table_count(table, "samples", total.samples);
		table_count(table, "period", total.period);
		table_count(table, "lost_samples", event->lost_samples);
	}
	table_open_list(table, "rows", TABLE_SPREADS);
	vector_each(row, &rows->shown) {
		const struct row_cost *cost = report_cost(rows, *row, member);

		if (!cost->self.samples && !cost->children_period)
			continue;
		close_rows(table, open, hierarchy_level(rows, *row));
		add_row(report, rows, *row, member, table);
		open = hierarchy_level(rows, *row) + hierarchy_is_inner(rows, *row);
	}
	close_rows(table, open, 0);
	table_close_list(table);
	table_close_record(table);
}

static void declare_columns(const struct report *report, struct table *table)
{
	static const char *const costs[] = { "event",	"samples",	   "period",
					     "percent", "children_period", "children_percent" };

	for (size_t i = 0; i < ARRAY_LEN(costs) - (report->options.children ? 0 : 2); i++)
		table_declare(table, costs[i]);
	report_table_declare_keys(table, report);
}

void report_table_write(const struct report *report, enum table_format format,
			struct output *output)
{
	struct table *table = table_new(format, output);

	declare_columns(report, table);
	table_open_list(table, "events", TABLE_SPREADS);
	vector_each(rows, &report->tables)
		for (size_t member = 0; member < rows->event_count; member++)
			if (report_total(report, rows, member).samples)
				add_event(report, rows, member, table);
	table_close_list(table);
	table_finish(table);
}
