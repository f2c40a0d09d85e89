#include "util/report/hierarchy.h"

static void add_costs(const struct report_table *table, uint32_t sum, uint32_t row)
{
	for (size_t member = 0; member < table->event_count; member++) {
		struct row_cost *to = report_cost(table, sum, member);
		const struct row_cost *from = report_cost(table, row, member);

		weight_add(&to->self, from->self);
		to->children_period += from->children_period;
		to->kernel_period += from->kernel_period;
		to->user_period += from->user_period;
		to->latency += from->latency;
		to->children_latency += from->children_latency;
	}
}

void hierarchy_add_rows(const struct report *report, struct report_table *table)
{
	uint32_t leaves = table->rows.count, last = report->options.layout->levels - 1;
	AUTO(interner_fini) struct interner paths = { 0 };
	AUTO_VECTOR struct u32_vector path = { 0 };  // the parent, and the cells of one level

	vector_resize(&table->nests, leaves);
	for (uint32_t leaf = 0; leaf < leaves; leaf++) {
		struct row parts = table->rows.items[leaf];
		uint32_t parent = NO_PARENT_ROW;

		for (uint32_t level = 0; level < last; level++) {
			path.count = 0;
			vector_push(&path, parent);
			vector_each(column, &report->columns)
				if (sort_key_divides_rows(column->key) &&
				    column->key->level == level)
					vector_push(&path,
						    report_cell(report, table, leaf,
								column - report->columns.items) -
							    column->cells.items);

			uint32_t row = leaves + interner_add(&paths, path.items,
							     path.count * sizeof(*path.items));

			if (row == table->rows.count) {
				vector_push(&table->rows, parts);
				vector_push(&table->nests,
					    (struct row_nest){ parent, level, true });
				vector_resize(&table->costs,
					      table->rows.count * table->event_count);
			}
			add_costs(table, row, leaf);
			parent = row;
		}
		table->nests.items[leaf] = (struct row_nest){ parent, last, false };
	}
}

void hierarchy_nest_rows(struct report_table *table)
{
	// For each row, and the top: the lines that it has below it, and then where the next goes.
	AUTO_FREE uint32_t *below = xcalloc(table->rows.count + 1, sizeof(*below));
	AUTO_VECTOR struct u32_vector sorted = table->shown;
	const struct row_nest *nests = table->nests.items;

	table->shown = (struct u32_vector){ 0 };
	vector_resize(&table->shown, sorted.count);
	vector_each(row, &sorted)
		for (uint32_t up = nests[*row].parent; up != NO_PARENT_ROW; up = nests[up].parent)
			below[up]++;
	for (uint32_t level = 0, placed = 0; placed < sorted.count; level++) {
		vector_each(row, &sorted) {
			if (nests[*row].level != level)
				continue;

			uint32_t *next = &below[level ? nests[*row].parent : table->rows.count];
			uint32_t position = *next;

			table->shown.items[position] = *row;
			*next += below[*row] + 1;
			below[*row] = position + 1;
			placed++;
		}
	}
}

void hierarchy_add_title(const struct layout *layout, struct text *text)
{
	const char *gap = NULL;

	vector_each(key, &layout->columns) {
		if (sort_key_is_measure(key))
			continue;
		gap = !gap ? "" : key->shares_level ? "+" : " / ";
		text_add(text, gap);
		text_add_visible(text, key->title + strspn(key->title, " "));
	}
}
