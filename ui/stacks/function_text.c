#include "ui/stacks/function_output.h"

#include <inttypes.h>
#include <stdio.h>

#include "ui/write/colour.h"
#include "ui/write/quantity.h"
#include "ui/write/short_name.h"

// Numbers stand on the left and names last, where they can be as long as they like.

enum {
	PERCENT_WIDTH = 9,  // "(100.00%)"
	LEAST_PERIOD_WIDTH = 3,
	GAP = 2
};

struct page {
	const struct function_listing *listing;
	const struct function_costs *costs;
	struct text *text;
	size_t columns;
	int kinds;  // how many of the kinds of cost are shown
	int period_width;
};

static int cell_width(const struct page *page)
{
	return PERCENT_WIDTH + 1 + page->period_width + GAP;
}

static void skip_cells(const struct page *page, size_t count)
{
	text_repeat(page->text, ' ', (ptrdiff_t)count * cell_width(page));
}

static void add_period(const struct page *page, uint64_t period)
{
	text_add_decimal(page->text, period, page->period_width + 1, ' ');
	text_repeat(page->text, ' ', GAP);
}

static void add_name(const struct page *page, const struct routine *routine, bool with_dso)
{
	AUTO(text_fini) struct text scratch = { 0 };
	struct text *text = page->text;

	text_add_visible(text, page->listing->full_names ? routine->name
							 : short_name(routine->name, &scratch));
	text_add(text, routine->is_inlined ? " (inlined)" : "");
	if (with_dso && routine->is_named) {
		text_add(text, "  in ");
		text_add_visible(text, routine->dso);
	}
	text_add_char(text, '\n');
}

static void add_heading(const struct page *page, bool has_details)
{
	static const char *const titles[COST_KINDS] = { "Inclusive", "Exclusive", "Innermost" };
	struct text *text = page->text;

	for (size_t column = 0; column < page->columns; column++) {
		struct weight total = function_costs_total(page->costs, column);

		text_add(text, "# ");
		text_add_visible(text, function_costs_event(page->costs, column));
		text_printf(text, ": %" PRIu64 " sample%s, period %" PRIu64 "\n", total.samples,
			    text_plural(total.samples), total.period);
	}
	text_printf(text, "# %zu of %zu functions.%s\n\n", page->listing->rows.count,
		    page->costs->rows.count,
		    has_details ? " A (share) is of the function's inclusive cost." : "");
	for (size_t column = 0; page->columns > 1 && column < page->columns; column++) {
		size_t width = (size_t)page->kinds * cell_width(page) - GAP, start = text->count;

		text_add(text, "-- ");
		text_add_visible(text, function_costs_event(page->costs, column));
		text_add_char(text, ' ');
		text_repeat(text, '-', (ptrdiff_t)(width - text_clip(text, start, width)));
		text_add(text, column + 1 < page->columns ? "  " : "\n");
	}
	for (size_t column = 0; column < page->columns; column++)
		for (int kind = 0; kind < page->kinds; kind++)
			text_printf(text, "%*s%*s", cell_width(page) - GAP, titles[kind], GAP, "");
	text_add(text, "Function\n");
}

static void add_costs(const struct page *page, const struct function_row *row)
{
	for (size_t column = 0; column < page->columns; column++) {
		for (int kind = 0; kind < page->kinds; kind++) {
			uint64_t period = row->costs[column].of[kind].period;

			colour_add_percent(page->text, period,
					   function_costs_total(page->costs, column).period,
					   PERCENT_WIDTH - 2, false);
			text_add_char(page->text, ' ');
			add_period(page, period);
		}
	}
	add_name(page, row->routine, true);
}

/** The cells of one event: @period as a share of the row's inclusive cost. */
static void add_share(const struct page *page, const struct function_row *row, size_t column,
		      uint64_t period)
{
	uint64_t whole = row->costs[column].of[COST_INCLUSIVE].period;
	AUTO_FREE char *share = xasprintf("(%.2f%%)", quantity_percent(period, whole));

	text_printf(page->text, "%*s", PERCENT_WIDTH, share);
	add_period(page, period);
	skip_cells(page, page->kinds - 1);
}

static void add_neighbours(const struct page *page, const struct function_row *row,
			   enum call_direction way)
{
	size_t count = row->neighbours[way].count;
	size_t shown = min_u64(count, page->listing->call_limit);

	for (size_t i = 0; i < shown; i++) {
		const struct neighbour *neighbour = &row->neighbours[way].items[i];
		const struct routine *other = neighbour->row->routine;

		for (size_t column = 0; column < page->columns; column++)
			add_share(page, row, column, neighbour->weights[column].period);
		text_add(page->text, way == CALLERS ? "  caller  " : "  callee  ");
		add_name(page, other, other->dso != row->routine->dso);
	}
	if (shown && shown < count) {
		skip_cells(page, page->columns * page->kinds);
		text_printf(page->text, "          and %zu more\n", count - shown);
	}
}

static void add_stacks(const struct page *page, const struct function_row *row, size_t column)
{
	const struct shortlist *list = &row->costs[column].stacks;

	vector_each(stack, &list->stacks) {
		skip_cells(page, column * page->kinds);
		add_share(page, row, column, (*stack)->weight.period);
		skip_cells(page, (page->columns - column - 1) * page->kinds);
		text_printf(page->text, "  stack   %s", distinct_stack_id(*stack).hex);
		if (stack == &vector_last(&list->stacks) && list->stacks.count < list->offered)
			text_printf(page->text, " and %" PRIu64 " more",
				    list->offered - list->stacks.count);
		text_add_char(page->text, '\n');
	}
}

/** Without inlined code, the innermost cost would only repeat the exclusive one. */
static bool has_inlined_cost(const struct function_listing *listing)
{
	vector_each(row, &listing->rows)
		for (size_t column = 0; column < listing->costs->event_of_column.count; column++)
			if ((*row)->costs[column].of[COST_INNERMOST].period !=
			    (*row)->costs[column].of[COST_EXCLUSIVE].period)
				return true;
	return false;
}

void function_text_write(const struct function_listing *listing, struct output *output)
{
	struct page page = { listing,
			     listing->costs,
			     &output->text,
			     listing->costs->event_of_column.count,
			     has_inlined_cost(listing) ? COST_KINDS : COST_INNERMOST,
			     LEAST_PERIOD_WIDTH };
	bool has_details = listing->call_limit;

	if (!listing->rows.count)
		return;
	for (size_t column = 0; column < page.columns; column++) {
		uint64_t total = function_costs_total(page.costs, column).period;

		page.period_width =
			(int)max_u64(page.period_width, snprintf(NULL, 0, "%" PRIu64, total));
		has_details |= listing->rows.items[0]->costs[column].stacks.stacks.count != 0;
	}
	add_heading(&page, has_details);
	for (size_t i = 0; i < listing->rows.count && !output->stopped; i++) {
		const struct function_row *row = listing->rows.items[i];

		text_add(page.text, has_details ? "\n" : "");
		add_costs(&page, row);
		add_neighbours(&page, row, CALLERS);
		add_neighbours(&page, row, CALLEES);
		for (size_t column = 0; column < page.columns; column++)
			add_stacks(&page, row, column);
		output_drain(output);
	}
}
