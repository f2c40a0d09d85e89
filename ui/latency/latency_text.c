#include "ui/latency/latency_output.h"

#include <inttypes.h>

#include "ui/write/grid.h"
#include "ui/write/quantity.h"

// Numbers stand on the left and names last, where they can be as long as they like.

enum {
	COST_DIGITS = 3,
	FINE_DIGITS = 4,  // to tell neighbours apart
	BAR_WIDTH = 40,
	MAX_INDENT = 40	 // levels; or the text would grow with the square of the depth
};

/** A table in the making, of one measure. */
struct sheet {
	const struct latency *latency;
	struct output *output;
	size_t measure;
	struct grid grid;
};

/** To @digits significant digits, in the unit that suits it. */
static void add_time(struct text *text, uint64_t time_ns, int digits)
{
	static const char *const units[] = { "ns", "µs", "ms", "s" };
	double value = (double)time_ns;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < ARRAY_LEN(units); unit++)
		value /= 1000;

	int whole_digits = 1 + (value >= 9.995) + (value >= 99.95);

	text_printf(text, "%.*f %s", unit ? digits - whole_digits : 0, value, units[unit]);
}

static void end_line(struct sheet *sheet, const char *last_column)
{
	grid_end_cell(&sheet->grid, last_column, false);
	grid_end_line(&sheet->grid);
}

static void put_count(struct sheet *sheet, const char *column, uint64_t count)
{
	quantity_add_count(&sheet->grid.cell, count);
	grid_end_cell(&sheet->grid, column, true);
}

/** A time gets @digits significant digits. */
static void put_cost(struct sheet *sheet, const char *column, uint64_t cost, int digits)
{
	if (sheet->measure)
		quantity_add_count(&sheet->grid.cell, cost);
	else
		add_time(&sheet->grid.cell, cost, digits);
	grid_end_cell(&sheet->grid, column, true);
}

static void put_share(struct sheet *sheet, const char *column, uint64_t part, uint64_t whole)
{
	text_printf(&sheet->grid.cell, "%.2f%%", quantity_percent(part, whole));
	grid_end_cell(&sheet->grid, column, true);
}

static void put_costs(struct sheet *sheet, uint64_t calls, const struct latency_cost *costs)
{
	uint64_t total = sheet->latency->totals[sheet->measure];
	struct latency_cost cost = costs[sheet->measure];

	put_count(sheet, "Calls", calls);
	put_cost(sheet, "Inclusive", cost.inclusive, COST_DIGITS);
	put_share(sheet, "Incl%", cost.inclusive, total);
	put_cost(sheet, "Exclusive", cost.exclusive, COST_DIGITS);
	put_share(sheet, "Excl%", cost.exclusive, total);
}

static void add_callers(struct sheet *sheet, const struct latency_row *row)
{
	if (row->callers.count == 1 && !row->callers.items->name)
		return;
	vector_each(caller, &row->callers) {
		put_count(sheet, "Calls", caller->calls);
		if (caller->inclusive[sheet->measure])
			put_cost(sheet, "Inclusive", caller->inclusive[sheet->measure],
				 COST_DIGITS);
		text_printf(&sheet->grid.cell, "  from %s", caller->name ?: "the top level");
		end_line(sheet, "Function");
	}
}

static void add_row(struct sheet *sheet, const struct latency_row *row, bool shows_unpaired)
{
	put_costs(sheet, row->calls, row->costs);
	for (enum quantile quantile = 0; quantile < QUANTILES; quantile++) {
		if (row->calls) {
			put_cost(sheet, quantile_name(quantile),
				 row->spreads[sheet->measure].quantiles[quantile], COST_DIGITS);
		} else {
			text_add_char(&sheet->grid.cell, '-');
			grid_end_cell(&sheet->grid, quantile_name(quantile), true);
		}
	}
	if (shows_unpaired) {
		put_count(sheet, "Unpaired entries", row->callee.unpaired_entries);
		put_count(sheet, "Unpaired exits", row->callee.unpaired_exits);
	}
	text_add(&sheet->grid.cell, row->callee.name);
	end_line(sheet, "Function");
}

static void add_rows(struct sheet *sheet, bool shows_callers)
{
	bool shows_unpaired = false;

	vector_each(row, &sheet->latency->shown)
		shows_unpaired |= (*row)->callee.unpaired_entries || (*row)->callee.unpaired_exits;
	vector_each(row, &sheet->latency->shown) {
		add_row(sheet, *row, shows_unpaired && !sheet->measure);
		if (shows_callers)
			add_callers(sheet, *row);
	}
	grid_flush_text(&sheet->grid, sheet->output);
}

static void add_tree(struct sheet *sheet)
{
	if (sheet->latency->tree.count)
		text_add(&sheet->output->text, "\n# Call paths\n");
	vector_each(item, &sheet->latency->tree) {
		const struct latency_path *path = *item;

		put_costs(sheet, path->calls, path->costs);
		text_add(&sheet->grid.cell, latency_path_id(path).hex);
		grid_end_cell(&sheet->grid, "Id", false);
		text_repeat(&sheet->grid.cell, ' ',
			    2 * (ptrdiff_t)min_u64(path->depth, MAX_INDENT));
		if (path->depth > MAX_INDENT)
			text_printf(&sheet->grid.cell, "[%" PRIu32 "] ", path->depth);
		text_add(&sheet->grid.cell, path->name);
		end_line(sheet, "Function");
	}
	grid_flush_text(&sheet->grid, sheet->output);
}

static void add_histogram(struct sheet *sheet, const struct latency_row *row)
{
	AUTO_VECTOR struct histogram_bins bins =
		histogram_bins(&row->spreads[sheet->measure].histogram);
	uint64_t tallest = 1;

	text_add(&sheet->output->text, "\n# Histogram of ");
	text_add_visible(&sheet->output->text, row->callee.name);
	text_add_char(&sheet->output->text, '\n');
	vector_each(bin, &bins)
		tallest = max_u64(tallest, bin->count);
	vector_each(bin, &bins) {
		put_cost(sheet, "From", bin->low, FINE_DIGITS);
		put_cost(sheet, "To", bin->high, FINE_DIGITS);
		put_count(sheet, "Calls", bin->count);
		put_share(sheet, "Share", bin->count, row->calls);
		text_repeat(&sheet->grid.cell, '#',
			    (ptrdiff_t)((bin->count * BAR_WIDTH + tallest - 1) / tallest));
		end_line(sheet, "");
	}
	grid_flush_text(&sheet->grid, sheet->output);
}

static void add_measure(const struct latency_listing *listing, size_t measure,
			struct output *output)
{
	struct sheet sheet = { listing->latency, output, .measure = measure };

	if (measure) {
		text_add(&output->text, "\n# Counter ");
		text_add_visible(&output->text, latency_counter(listing->latency, measure));
		text_add(&output->text, ": ");
		quantity_add_count(&output->text, listing->latency->totals[measure]);
		text_add(&output->text, " in all calls\n");
	}
	add_rows(&sheet, listing->shows_callers);
	add_tree(&sheet);
	vector_each(row, &listing->latency->shown)
		if (listing->shows_histograms && (*row)->calls)
			add_histogram(&sheet, *row);
}

static void add_frame(struct text *text, const struct slow_frame *frame)
{
	if (frame->symbol)
		text_add_visible(text, frame->symbol);
	else
		text_printf(text, "0x%" PRIx64, frame->place.offset);
	text_add(text, "  in ");
	text_add_visible(text, frame->place.dso ? frame->place.dso->name : "[unknown]");
	text_add_char(text, '\n');
}

static void add_slow_call(struct text *text, const struct slow_call *call,
			  const struct latency_path *path)
{
	AUTO_VECTOR struct string_vector names = latency_path_names(path);

	text_add_char(text, '\n');
	add_time(text, call->inclusive_ns, FINE_DIGITS);
	text_add(text, "  ");
	text_add_visible(text, path->name);
	text_add(text, "  at ");
	quantity_add_exact_seconds(text, call->start_ns);
	text_add(text, "  in ");
	text_add_visible(text, call->comm ?: "thread");
	text_printf(text, " %" PRId32 "/%" PRId32 "\n    path   %s  ", call->pid, call->tid,
		    latency_path_id(path).hex);
	vector_each(name, &names) {
		text_add_visible(text, *name);
		text_add(text, name == &vector_last(&names) ? "\n" : " > ");
	}
	vector_each(frame, &call->stack) {
		text_add(text, frame == call->stack.items ? "    stack  " : "           ");
		add_frame(text, frame);
	}
}

static void add_heading(struct text *text, const struct latency *latency)
{
	uint64_t entries = 0, exits = 0;

	vector_each(callee, &latency->pairing.callees) {
		entries += callee->unpaired_entries;
		exits += callee->unpaired_exits;
	}
	text_add(text, "# Calls: ");
	quantity_add_count(text, latency->calls);
	text_add(text, ", taking ");
	add_time(text, latency->totals[0], COST_DIGITS);
	text_add(text, ". Unpaired entries: ");
	quantity_add_count(text, entries);
	text_add(text, ". Unpaired exits: ");
	quantity_add_count(text, exits);
	text_printf(text, ".\n# Percentiles are within %g%% of the true ones.\n\n",
		    HISTOGRAM_ERROR_PERCENT);
}

void latency_text_write(const struct latency_listing *listing, struct output *output)
{
	const struct latency *latency = listing->latency;

	add_heading(&output->text, latency);
	for (size_t measure = 0; measure < latency->measures; measure++)
		add_measure(listing, measure, output);
	if (latency->slowest.calls.count)
		text_add(&output->text, "\n# Slowest calls\n");
	vector_each(call, &latency->slowest.calls) {
		add_slow_call(&output->text, call, &latency->paths.items[call->path]);
		output_drain(output);
	}
}
