#include "util/stacks/function_costs.h"

#include "util/stacks/function_tally.h"

struct order {
	enum cost_kind cost;
	size_t column, column_count;
};

const char *cost_kind_name(enum cost_kind kind)
{
	static const char *const names[COST_KINDS] = { "inclusive", "exclusive", "innermost" };

	return names[kind];
}

static int compare_costs(const struct function_row *a, const struct function_row *b, size_t column,
			 enum cost_kind kind)
{
	return COMPARE(b->costs[column].of[kind].period, a->costs[column].of[kind].period);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct function_row *a = left, *b = right;
	const struct order *order = context;
	int result = compare_costs(a, b, order->column, order->cost)
			     ?: compare_costs(a, b, order->column, COST_INCLUSIVE);

	for (size_t column = 0; !result && column < order->column_count; column++)
		result = compare_costs(a, b, column, order->cost);
	result = result ?: strcmp(a->routine->name, b->routine->name);
	result = result ?: strcmp(a->routine->dso, b->routine->dso);
	return result ?: COMPARE(a->routine->is_inlined, b->routine->is_inlined);
}

static int compare_neighbours(const void *left, const void *right, void *context)
{
	const struct neighbour *a = left, *b = right;
	size_t column = *(const uint32_t *)context;

	return COMPARE(b->weights[column].period, a->weights[column].period)
		       ?: COMPARE(a->row, b->row);
}

static void add_rows(struct function_costs *costs, enum cost_kind sort_cost)
{
	const struct routine_table *routines = &costs->subject->routines.all;
	struct order order = { sort_cost, costs->sort_column, costs->event_of_column.count };

	for (size_t i = 0; order.column_count && i < routines->count; i++) {
		struct function_row row = {
			.routine = &routines->items[i],
			.costs = &costs->tally->costs.items[i * order.column_count],
		};
		bool is_shown = false;

		for (size_t column = 0; column < order.column_count; column++)
			is_shown |= row.costs[column].of[COST_INCLUSIVE].samples != 0;
		if (is_shown)
			vector_push(&costs->rows, row);
	}
	vector_sort(&costs->rows, compare_rows, &order);
}

static void add_neighbours(struct function_costs *costs)
{
	const struct routine_table *routines = &costs->subject->routines.all;
	const struct function_tally *tally = costs->tally;
	AUTO_FREE uint32_t *row_of_routine = xcalloc(routines->count, sizeof(*row_of_routine));

	for (uint32_t i = 0; i < costs->rows.count; i++)
		row_of_routine[costs->rows.items[i].routine - routines->items] = i;
	for (size_t i = 0; i < tally->calls.count; i++) {
		uint64_t key = tally->calls.items[i].key;
		struct function_row *caller = &costs->rows.items[row_of_routine[key >> 32]];
		struct function_row *callee = &costs->rows.items[row_of_routine[(uint32_t)key]];
		const struct weight *weights = &tally->call_weights.items[i * tally->columns];

		vector_push(&caller->neighbours[CALLEES], (struct neighbour){ callee, weights });
		vector_push(&callee->neighbours[CALLERS], (struct neighbour){ caller, weights });
	}
	vector_each(row, &costs->rows)
		for (enum call_direction way = 0; way < CALL_DIRECTIONS; way++)
			vector_sort(&row->neighbours[way], compare_neighbours, &costs->sort_column);
}

void function_costs_init(struct function_costs *costs, const struct distinct_stacks *stacks,
			 const struct function_cost_options *options)
{
	*costs = (struct function_costs){ .subject = stacks->subject };
	for (uint32_t event = 0; event < costs->subject->profile.events.count; event++) {
		if (!subject_shows_event(costs->subject, event))
			continue;
		if (event + 1 == options->sort_event)
			costs->sort_column = costs->event_of_column.count;
		vector_push(&costs->event_of_column, event);
	}
	costs->tally = function_tally_new(stacks, &costs->event_of_column, options);
	add_rows(costs, options->sort_cost);
	add_neighbours(costs);
}

void function_costs_fini(struct function_costs *costs)
{
	vector_each(row, &costs->rows)
		for (enum call_direction way = 0; way < CALL_DIRECTIONS; way++)
			vector_fini(&row->neighbours[way]);
	vector_fini(&costs->rows);
	vector_fini(&costs->event_of_column);
	function_tally_free(costs->tally);
}
