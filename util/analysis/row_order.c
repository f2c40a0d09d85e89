// Most rows tie on their weight, and comparing cells means chasing pointers. So each column is
// turned into numbers once, and the rows get one stable radix sort for each, the least significant
// first.
#include "util/analysis/row_order.h"

#include "util/base/radix_sort.h"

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

/** The place of each cell in the order of cell_compare(). */
static uint32_t *rank_cells(const struct cell_table *cells)
{
	AUTO_VECTOR struct ranking named = { 0 }, numbered = { 0 };
	uint32_t *ranks = xcalloc(cells->count, sizeof(*ranks)), next = 0;

	for (uint32_t i = 0; i < cells->count; i++) {
		struct ranking *kind = cells->items[i].text ? &named : &numbered;

		vector_push(kind, (struct ranked){ cells->items[i].number, i });
	}
	vector_sort(&named, compare_cells, cells->items);
	vector_radix_sort(&numbered);
	vector_each(cell, &named)
		ranks[cell->item] = next++;
	vector_each(cell, &numbered)
		ranks[cell->item] = next++;
	return ranks;
}

static void sort_by_key(const struct report *report, const struct report_table *table,
			size_t column, const uint32_t *ranks, struct ranking *rows)
{
	const struct cell_table *cells = &report->columns.items[column].cells;

	vector_each(row, rows)
		row->rank = ranks[report_cell(report, table, row->item, column) - cells->items];
	vector_radix_sort(rows);
}

static void sort_by_measure(const struct report_table *table, enum key_kind measure,
			    struct ranking *rows)
{
	for (size_t member = table->event_count; member--;) {
		vector_each(row, rows)
			row->rank =
				~row_cost_measure(report_cost(table, row->item, member), measure);
		vector_radix_sort(rows);
	}
}

static void sort_table(const struct report *report, struct report_table *table,
		       uint32_t *const *ranks)
{
	const struct u32_vector *order = &report->options.layout->order;
	AUTO_VECTOR struct ranking rows = { 0 };

	for (uint32_t row = 0; row < table->rows.count; row++)
		if (report_row_percent(report, table, row) >= report->options.percent_limit)
			vector_push(&rows, (struct ranked){ .item = row });
	for (size_t i = order->count; i--;) {
		const struct sort_key *key = report->columns.items[order->items[i]].key;

		if (sort_key_is_measure(key))
			sort_by_measure(table, key->kind, &rows);
		else
			sort_by_key(report, table, order->items[i], ranks[i], &rows);
	}
	vector_each(row, &rows)
		vector_push(&table->shown, row->item);
}

void row_order_sort(struct report *report)
{
	const struct u32_vector *order = &report->options.layout->order;
	AUTO_FREE uint32_t **ranks = (uint32_t **)xcalloc(order->count, sizeof(*ranks));

	for (size_t i = 0; i < order->count; i++)
		ranks[i] = rank_cells(&report->columns.items[order->items[i]].cells);
	vector_each(table, &report->tables)
		sort_table(report, table, ranks);
	for (size_t i = 0; i < order->count; i++)
		free(ranks[i]);
}
