// Most rows tie on their weight, and comparing cells means chasing pointers. So each column is
// turned into numbers once, and the rows get a stable radix sort by as many of those as fit in 64
// bits, the least significant first.
#include "util/report/report.h"

#include "util/base/radix_sort.h"
#include "util/system/parallel_sort.h"

struct ranked {
	uint64_t rank;
	uint32_t item;
};

DEFINE_VECTOR(ranking, struct ranked);

static int compare_cells(const void *left, const void *right, void *cells)
{
	return cell_compare((const struct cell *)cells + ((const struct ranked *)left)->item,
			    (const struct cell *)cells + ((const struct ranked *)right)->item);
}

/** The place of each cell in the order of cell_compare(); but the highest summary comes first. */
static uint32_t *rank_cells(const struct report_column *column, unsigned jobs)
{
	const struct cell_table *cells = &column->cells;
	AUTO_VECTOR struct ranking named = { 0 }, numbered = { 0 };
	uint32_t *ranks = xcalloc(cells->count, sizeof(*ranks)), next = 0;

	for (uint32_t i = 0; i < cells->count; i++) {
		struct ranking *kind = cells->items[i].text ? &named : &numbered;

		vector_push(kind, (struct ranked){ cells->items[i].number, i });
	}
	vector_parallel_sort(jobs, &named, compare_cells, cells->items);
	vector_radix_sort(&numbered);
	vector_each(cell, &named)
		ranks[cell->item] = next++;
	vector_each(cell, &numbered)
		ranks[cell->item] = next++;
	for (size_t i = 0; column->key->summary && i < numbered.count; i++)
		ranks[numbered.items[i].item] = numbered.count - 1 - i;
	for (size_t i = 0; column->key->summary && i < named.count; i++)
		ranks[named.items[i].item] += numbered.count;
	return ranks;
}

/** The ranks that are yet to be sorted by, packed into one number for each row of the table. */
struct sorter {
	struct ranking rows;
	struct u64_vector packed;
	unsigned bits;
};

static void sort_by_packed(struct sorter *sorter)
{
	if (!sorter->bits)
		return;
	vector_each(row, &sorter->rows) {
		row->rank = sorter->packed.items[row->item];
		sorter->packed.items[row->item] = 0;
	}
	vector_radix_sort(&sorter->rows);
	sorter->bits = 0;
}

/** Makes room for more significant ranks of up to @highest, and returns their shift. */
static unsigned make_room(struct sorter *sorter, uint64_t highest)
{
	unsigned bits = 64 - __builtin_clzll(highest | 1);

	if (sorter->bits + bits > 64)
		sort_by_packed(sorter);
	sorter->bits += bits;
	return sorter->bits - bits;
}

static void sort_by_key(const struct report *report, const struct report_table *table,
			size_t column, const uint32_t *ranks, struct sorter *sorter)
{
	const struct cell_table *cells = &report->columns.items[column].cells;
	unsigned shift = make_room(sorter, cells->count);

	for (uint32_t row = 0; row < table->rows.count; row++)
		sorter->packed.items[row] |=
			(uint64_t)ranks[report_cell(report, table, row, column) - cells->items]
			<< shift;
}

static void sort_by_measure(const struct report_table *table, size_t member, enum key_kind measure,
			    struct sorter *sorter)
{
	uint64_t highest = 0;

	for (uint32_t row = 0; row < table->rows.count; row++)
		highest = max_u64(highest,
				  row_cost_measure(report_cost(table, row, member), measure));

	unsigned shift = make_room(sorter, highest);

	for (uint32_t row = 0; row < table->rows.count; row++)
		sorter->packed.items[row] |=
			(highest - row_cost_measure(report_cost(table, row, member), measure))
			<< shift;
}

static void sort_table(const struct report *report, struct report_table *table,
		       uint32_t *const *ranks)
{
	const struct u32_vector *order = &report->options.layout->order;
	size_t leader = report->options.leading_member;
	struct sorter sorter = { 0 };

	vector_resize(&sorter.packed, table->rows.count);
	for (uint32_t row = 0; row < table->rows.count; row++)
		if (report_row_percent(report, table, row) >= report->options.percent_limit &&
		    !report_hides_row(report, &table->rows.items[row]))
			vector_push(&sorter.rows, (struct ranked){ .item = row });
	for (size_t i = order->count; i--;) {
		const struct sort_key *key = report->columns.items[order->items[i]].key;

		if (!sort_key_is_measure(key)) {
			sort_by_key(report, table, order->items[i], ranks[i], &sorter);
			continue;
		}
		for (size_t member = table->event_count; member--;)
			sort_by_measure(table, member, key->kind, &sorter);
		if (leader && leader < table->event_count)
			sort_by_measure(table, leader, key->kind, &sorter);
	}
	sort_by_packed(&sorter);
	vector_each(row, &sorter.rows)
		vector_push(&table->shown, row->item);
	vector_fini(&sorter.rows);
	vector_fini(&sorter.packed);
}

void row_order_sort(struct report *report)
{
	const struct u32_vector *order = &report->options.layout->order;
	AUTO_FREE uint32_t **ranks = (uint32_t **)xcalloc(order->count, sizeof(*ranks));

	for (size_t i = 0; i < order->count; i++)
		ranks[i] =
			rank_cells(&report->columns.items[order->items[i]], report->options.jobs);
	vector_each(table, &report->tables)
		sort_table(report, table, ranks);
	for (size_t i = 0; i < order->count; i++)
		free(ranks[i]);
}
