#include "ui/stacks/function_output.h"

#include "ui/write/routine_fields.h"

struct writer {
	const struct function_listing *listing;
	const struct function_costs *costs;
	struct table *table;
	struct string_vector prefixes;	// of each event's columns in a flat table
	struct text name;
	struct interner strings;
};

static const char *const neighbour_lists[CALL_DIRECTIONS] = { "callers", "callees" };

static size_t column_count(const struct writer *writer)
{
	return writer->costs->event_of_column.count;
}

/** A flat table has the events side by side, so their names lead those of its columns. */
static const char *value_name(struct writer *writer, size_t column, const char *start,
			      const char *end)
{
	writer->name.count = 0;
	if (table_is_flat(writer->table))
		text_add(&writer->name, writer->prefixes.items[column]);
	text_add(&writer->name, start);
	text_add(&writer->name, end);
	return text_string(&writer->name);
}

static void add_prefixes(struct writer *writer)
{
	for (size_t column = 0; column < column_count(writer); column++) {
		const char *event = function_costs_event(writer->costs, column);
		AUTO_FREE char *plain = xasprintf("%s ", event);
		AUTO_FREE char *numbered = xasprintf("%s#%zu ", event, column + 1);
		bool is_taken = interner_has_string(&writer->strings, plain);

		vector_push(&writer->prefixes,
			    interner_keep(&writer->strings, is_taken ? numbered : plain));
	}
}

static void add_stacks(struct writer *writer, const struct shortlist *list, size_t column)
{
	struct table *table = writer->table;

	table_count(table, value_name(writer, column, "stack_count", ""), list->offered);
	table_open_list(table, value_name(writer, column, "stacks", ""), TABLE_FOLDS);
	vector_each(stack, &list->stacks)
		table_string(table, NULL, distinct_stack_id(*stack).hex);
	table_close_list(table);
}

static void add_cost(struct writer *writer, const struct function_cost *cost, size_t column)
{
	struct table *table = writer->table;

	for (enum cost_kind kind = 0; kind < COST_KINDS; kind++) {
		const char *name = cost_kind_name(kind);
		struct weight weight = cost->of[kind];

		table_count(table, value_name(writer, column, name, "_samples"), weight.samples);
		table_count(table, value_name(writer, column, name, "_period"), weight.period);
		table_percent(table, value_name(writer, column, name, "_percent"), weight.period,
			      function_costs_total(writer->costs, column).period);
	}
	add_stacks(writer, &cost->stacks, column);
}

static void add_identity(struct writer *writer, const struct function_row *row)
{
	table_count(writer->table, "rank", row - writer->costs->rows.items + 1);
	routine_fields_add(writer->table, row->routine);
}

static void add_share(struct writer *writer, const struct function_row *row,
		      const struct neighbour *neighbour, size_t column)
{
	table_percent(writer->table, "share", neighbour->weights[column].period,
		      row->costs[column].of[COST_INCLUSIVE].period);
}

static void add_neighbour(struct writer *writer, const struct function_row *row,
			  const struct neighbour *neighbour)
{
	struct table *table = writer->table;

	if (table_is_flat(table)) {
		for (size_t column = 0; column < column_count(writer); column++)
			add_share(writer, row, neighbour, column);
		table_string(table, "symbol", neighbour->row->routine->name);
		return;
	}
	add_identity(writer, neighbour->row);
	table_open_list(table, "costs", TABLE_JSON_ONLY);
	for (size_t column = 0; column < column_count(writer); column++) {
		table_open_record(table);
		table_count(table, "samples", neighbour->weights[column].samples);
		table_count(table, "period", neighbour->weights[column].period);
		add_share(writer, row, neighbour, column);
		table_close_record(table);
	}
	table_close_list(table);
}

static void add_costs(struct writer *writer, const struct function_row *row)
{
	struct table *table = writer->table;

	if (table_is_flat(table)) {
		for (size_t column = 0; column < column_count(writer); column++)
			add_cost(writer, &row->costs[column], column);
		return;
	}
	table_open_list(table, "costs", TABLE_JSON_ONLY);
	for (size_t column = 0; column < column_count(writer); column++) {
		table_open_record(table);
		table_string(table, "event", function_costs_event(writer->costs, column));
		add_cost(writer, &row->costs[column], column);
		table_close_record(table);
	}
	table_close_list(table);
}

static void add_row(struct writer *writer, const struct function_row *row)
{
	struct table *table = writer->table;

	table_open_record(table);
	add_identity(writer, row);
	table_string(table, "file", row->routine->file);
	add_costs(writer, row);
	for (enum call_direction way = 0; way < CALL_DIRECTIONS; way++) {
		size_t shown = min_u64(row->neighbours[way].count, writer->listing->call_limit);

		table_open_list(table, neighbour_lists[way], TABLE_FOLDS);
		for (size_t i = 0; i < shown; i++) {
			table_open_record(table);
			add_neighbour(writer, row, &row->neighbours[way].items[i]);
			table_close_record(table);
		}
		table_close_list(table);
	}
	table_close_record(table);
}

static void add_events(struct writer *writer)
{
	struct table *table = writer->table;

	table_open_list(table, "events", TABLE_JSON_ONLY);
	for (size_t column = 0; column < column_count(writer); column++) {
		table_open_record(table);
		table_string(table, "name", function_costs_event(writer->costs, column));
		table_count(table, "samples", function_costs_total(writer->costs, column).samples);
		table_count(table, "period", function_costs_total(writer->costs, column).period);
		table_close_record(table);
	}
	table_close_list(table);
}

void function_table_write(const struct function_listing *listing, enum table_format format,
			  struct output *output)
{
	struct writer writer = { listing, listing->costs, .table = table_new(format, output) };

	table_declare(writer.table, "rank");
	table_declare(writer.table, "symbol");
	add_prefixes(&writer);
	add_events(&writer);
	table_open_list(writer.table, "functions", TABLE_SPREADS);
	for (size_t i = 0; i < listing->rows.count && !output->stopped; i++)
		add_row(&writer, listing->rows.items[i]);
	table_close_list(writer.table);
	table_finish(writer.table);
	vector_fini(&writer.prefixes);
	interner_fini(&writer.strings);
	text_fini(&writer.name);
}
