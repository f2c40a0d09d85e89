#include "ui/latency/latency_output.h"

struct writer {
	const struct latency *latency;
	struct table *table;
	struct text name;
};

/** Times end in their unit. In a flat table, a counter's name leads those of its columns. */
static const char *value_name(struct writer *writer, size_t measure, const char *name,
			      const char *unit)
{
	writer->name.count = 0;
	if (measure && table_is_flat(writer->table))
		text_printf(&writer->name, "%s ", latency_counter(writer->latency, measure));
	text_printf(&writer->name, "%s%s", name, unit ?: measure ? "" : "_ns");
	return text_string(&writer->name);
}

/** @spreads may be NULL. */
static void add_measure(struct writer *writer, size_t measure, const struct latency_cost *costs,
			const struct latency_spread *spreads)
{
	struct table *table = writer->table;
	struct latency_cost cost = costs[measure];
	uint64_t total = writer->latency->totals[measure];

	table_count(table, value_name(writer, measure, "inclusive", NULL), cost.inclusive);
	table_percent(table, value_name(writer, measure, "inclusive", "_percent"), cost.inclusive,
		      total);
	table_count(table, value_name(writer, measure, "exclusive", NULL), cost.exclusive);
	table_percent(table, value_name(writer, measure, "exclusive", "_percent"), cost.exclusive,
		      total);
	for (enum quantile quantile = 0; spreads && quantile < QUANTILES; quantile++) {
		const char *name = value_name(writer, measure, quantile_name(quantile), NULL);

		if (spreads[measure].histogram.count)
			table_count(table, name, spreads[measure].quantiles[quantile]);
		else
			table_string(table, name, NULL);
	}
}

static void add_measures(struct writer *writer, const struct latency_cost *costs,
			 const struct latency_spread *spreads)
{
	struct table *table = writer->table;

	if (table_is_flat(table)) {
		for (size_t measure = 0; measure < writer->latency->measures; measure++)
			add_measure(writer, measure, costs, spreads);
		return;
	}
	add_measure(writer, 0, costs, spreads);
	table_open_list(table, "counters", TABLE_JSON_ONLY);
	for (size_t measure = 1; measure < writer->latency->measures; measure++) {
		table_open_record(table);
		table_string(table, "name", latency_counter(writer->latency, measure));
		add_measure(writer, measure, costs, spreads);
		table_close_record(table);
	}
	table_close_list(table);
}

static void add_callers(struct table *table, const struct latency_row *row)
{
	table_open_list(table, "callers", TABLE_FOLDS);
	vector_each(caller, &row->callers) {
		if (!caller->name)
			continue;
		table_open_record(table);
		table_string(table, "name", caller->name);
		table_count(table, "calls", caller->calls);
		table_count(table, "inclusive_ns", caller->inclusive[0]);
		table_close_record(table);
	}
	table_close_list(table);
}

static void add_rows(struct writer *writer, bool shows_callers)
{
	struct table *table = writer->table;

	table_open_list(table, "rows", TABLE_SPREADS);
	vector_each(item, &writer->latency->shown) {
		const struct latency_row *row = *item;

		table_open_record(table);
		table_string(table, "name", row->callee.name);
		table_count(table, "calls", row->calls);
		add_measures(writer, row->costs, row->spreads);
		table_count(table, "unpaired_entries", row->callee.unpaired_entries);
		table_count(table, "unpaired_exits", row->callee.unpaired_exits);
		table_bool(table, "syscall", row->callee.is_syscall);
		if (shows_callers)
			add_callers(table, row);
		table_close_record(table);
	}
	table_close_list(table);
}

static void add_tree(struct writer *writer)
{
	struct table *table = writer->table;

	table_open_list(table, "tree", TABLE_SPREADS);
	vector_each(item, &writer->latency->tree) {
		const struct latency_path *path = *item;

		table_open_record(table);
		table_string(table, "name", path->name);
		table_string(table, "id", latency_path_id(path).hex);
		table_string(table, "parent",
			     path->caller ? latency_path_id(path->caller).hex : NULL);
		table_count(table, "depth", path->depth);
		table_count(table, "calls", path->calls);
		add_measures(writer, path->costs, NULL);
		table_close_record(table);
	}
	table_close_list(table);
}

static void add_bins(struct table *table, const struct histogram *histogram)
{
	AUTO_VECTOR struct histogram_bins bins = histogram_bins(histogram);

	table_open_list(table, "bins", TABLE_SPREADS);
	vector_each(bin, &bins) {
		table_open_record(table);
		table_count(table, "from", bin->low);
		table_count(table, "to", bin->high);
		table_count(table, "calls", bin->count);
		table_close_record(table);
	}
	table_close_list(table);
}

static void add_histograms(struct table *table, const struct latency *latency)
{
	table_open_list(table, "histogram", TABLE_SPREADS);
	vector_each(row, &latency->shown) {
		for (size_t measure = 0; (*row)->calls && measure < latency->measures; measure++) {
			table_open_record(table);
			table_string(table, "name", (*row)->callee.name);
			table_string(table, "unit",
				     measure ? latency_counter(latency, measure) : "ns");
			add_bins(table, &(*row)->spreads[measure].histogram);
			table_close_record(table);
		}
	}
	table_close_list(table);
}

static void add_whereabouts(struct table *table, const struct slow_call *call,
			    const struct latency_path *path)
{
	AUTO_VECTOR struct string_vector names = latency_path_names(path);

	table_string(table, "path_id", latency_path_id(path).hex);
	table_open_list(table, "path", TABLE_FOLDS);
	vector_each(name, &names)
		table_string(table, NULL, *name);
	table_close_list(table);
	table_open_list(table, "stack", TABLE_FOLDS);
	vector_each(frame, &call->stack) {
		AUTO_FREE char *offset = xasprintf("0x%jx", (uintmax_t)frame->place.offset);

		table_open_record(table);
		table_string(table, "symbol", frame->symbol);
		table_string(table, "dso", frame->place.dso ? frame->place.dso->name : NULL);
		table_string(table, "offset", offset);
		table_close_record(table);
	}
	table_close_list(table);
}

static void add_slowest(struct table *table, const struct latency *latency)
{
	table_open_list(table, "slowest", TABLE_SPREADS);
	vector_each(call, &latency->slowest.calls) {
		const struct latency_path *path = &latency->paths.items[call->path];

		table_open_record(table);
		table_string(table, "name", path->name);
		table_count(table, "start_ns", call->start_ns);
		table_count(table, "inclusive_ns", call->inclusive_ns);
		table_count(table, "exclusive_ns", call->exclusive_ns);
		table_string(table, "comm", call->comm);
		table_signed(table, "pid", call->pid);
		table_signed(table, "tid", call->tid);
		add_whereabouts(table, call, path);
		table_close_record(table);
	}
	table_close_list(table);
}

void latency_table_write(const struct latency_listing *listing, enum table_format format,
			 struct output *output)
{
	const struct latency *latency = listing->latency;
	const struct latency_options *options = latency->options;
	struct table *table = table_new(format, output);
	struct writer writer = { latency, .table = table };

	table_declare(table, "name");
	if (!table_is_flat(table)) {
		table_count(table, "calls", latency->calls);
		table_count(table, "total_ns", latency->totals[0]);
		table_real(table, "percentile_error_percent", HISTOGRAM_ERROR_PERCENT, 1);
	}
	if (!table_is_flat(table) ||
	    !(options->wants_tree || listing->shows_histograms || options->slowest))
		add_rows(&writer, listing->shows_callers);
	if (options->wants_tree)
		add_tree(&writer);
	if (listing->shows_histograms)
		add_histograms(table, latency);
	if (options->slowest)
		add_slowest(table, latency);
	table_finish(table);
	text_fini(&writer.name);
}
