#include "util/analysis/row_graphs.h"

#include "util/analysis/chain_keys.h"
#include "util/base/parallel.h"

// Merging trees is serial, so a tree is built in parts only if each has this many chains.
enum {
	LEAST_CHAINS_PER_PART = 4096,
	MOST_PARTS = 8
};

/** The place in the shared tree where a row is first met on the way down. */
struct occurrence {
	uint32_t node, position;
	uint32_t next;	// of the same row; this and the lists' heads are positions plus 1
};

struct row_graphs {
	struct calltree tree;
	VECTOR(struct occurrence) occurrences;
	struct u32_vector first_occurrence;  // for each row
	// The entries of the selection, ordered by their own row, and where each row's begin.
	struct u32_vector own_entries, first_own_entry;
};

/** Builds the shared tree of one event. Its chains start with a key that stands for a label part.
 */
struct planting {
	const struct report *report;
	const struct report_table *table;
	struct u32_vector entries;  // borrowed
	bool *is_in_own_chain;	    // for each of those: whether its row occurs in its chain
	struct calltree *parts;
	size_t part_count;
};

static void add_chain(const struct report *report, const struct entry *entry,
		      struct u32_vector *cursor)
{
	sites_of_stack(&report->chain_keys->sites, entry->stack, report->options.graph.order,
		       report->chain_keys->key_of_site.items, cursor);
}

/** Where @row first occurs in @cursor at or after @start; the cursor's length if it does not. */
static size_t find_row(const struct report *report, const struct row *row,
		       const struct u32_vector *cursor, size_t start)
{
	const uint32_t *frame_part = report->chain_keys->frame_part.items;

	while (start < cursor->count && frame_part[cursor->items[start]] != row->frame_part)
		start++;
	return start;
}

static void plant_part(void *context, UNUSED unsigned worker, size_t part)
{
	const struct planting *planting = context;
	const struct report *report = planting->report;
	size_t count = planting->entries.count;
	AUTO_VECTOR struct u32_vector cursor = { 0 };
	struct calltree tree;

	calltree_init(&tree);
	for (size_t i = count * part / planting->part_count;
	     i < count * (part + 1) / planting->part_count; i++) {
		uint32_t number = planting->entries.items[i];
		const struct entry *entry = &report->selection->entries.items[number];
		const struct row *row =
			&planting->table->rows.items[report->row_of_entry.items[number]];

		cursor.count = 0;
		vector_push(&cursor, report->chain_keys->frame_part.count + row->label_part);
		add_chain(report, entry, &cursor);
		planting->is_in_own_chain[i] = find_row(report, row, &cursor, 1) < cursor.count;
		calltree_append(&tree, 0, cursor.items, cursor.count, entry->weight);
	}
	if (part)
		calltree_finish(&tree);
	planting->parts[part] = tree;
}

static struct calltree plant(const struct report *report, struct report_table *table,
			     uint32_t member, struct u32_vector entries)
{
	struct planting planting = { .report = report, .table = table, .entries = entries };
	struct calltree parts[MOST_PARTS];
	AUTO_FREE bool *is_in_own_chain = xcalloc(planting.entries.count, sizeof(bool));

	planting.is_in_own_chain = is_in_own_chain;
	planting.parts = parts;
	planting.part_count = min_u64(min_u64(report->options.jobs, MOST_PARTS),
				      planting.entries.count / LEAST_CHAINS_PER_PART + 1);
	parallel_for(report->options.jobs, planting.part_count, plant_part, &planting);
	for (size_t part = 1; part < planting.part_count; part++) {
		calltree_merge(&parts[0], &parts[part]);
		calltree_fini(&parts[part]);
	}
	calltree_finish(&parts[0]);

	// Each row starts with its own samples as Children. The tree is about to add these again.
	for (size_t i = 0; i < planting.entries.count; i++) {
		uint32_t number = planting.entries.items[i];

		if (is_in_own_chain[i])
			report_cost(table, report->row_of_entry.items[number], member)
				->children_period -=
				report->selection->entries.items[number].weight.period;
	}
	return parts[0];
}

static void note_occurrence(struct row_graphs *graphs, uint32_t row, uint32_t node,
			    uint32_t position)
{
	if (row >= graphs->first_occurrence.count)
		vector_resize(&graphs->first_occurrence, row + 1);
	vector_push(&graphs->occurrences,
		    (struct occurrence){ node, position, graphs->first_occurrence.items[row] });
	graphs->first_occurrence.items[row] = graphs->occurrences.count;
}

/** @times_on_path has a 0 for each frame part, before and after. */
static void add_children(const struct report *report, struct report_table *table, uint32_t member,
			 const struct calltree *tree, uint32_t *times_on_path)
{
	const struct u32_vector *frame_parts = &report->chain_keys->frame_part;
	struct row_graphs *graphs = member ? NULL : table->graphs;
	struct row row = { 0 };

	for (struct calltree_walk walk = { 0 }; calltree_step(tree, &walk);) {
		const struct calltree_node *node = &tree->nodes.items[walk.node];
		const uint32_t *keys = calltree_keys(tree, walk.node);

		if (!node->parent)
			row.label_part = keys[0] - frame_parts->count;
		for (uint32_t i = !node->parent; i < node->length; i++) {
			row.frame_part = frame_parts->items[keys[i]];
			if (walk.leaving) {
				times_on_path[row.frame_part]--;
			} else if (!times_on_path[row.frame_part]++) {
				uint32_t number = report_add_row(table, row);

				report_cost(table, number, member)->children_period +=
					node->total.period;
				if (graphs)
					note_occurrence(graphs, number, walk.node, i);
			}
		}
	}
}

static void list_own_entries(const struct report *report, const struct report_table *table,
			     const struct u32_vector *entries)
{
	const uint32_t *row_of_entry = report->row_of_entry.items;
	struct row_graphs *graphs = table->graphs;

	// A counting sort: each row's count goes two places up, and its cursor then one place up.
	vector_resize(&graphs->first_own_entry, table->rows.count + 2);

	uint32_t *first = graphs->first_own_entry.items;

	vector_each(entry, entries)
		first[row_of_entry[*entry] + 2]++;
	for (size_t row = 2; row < graphs->first_own_entry.count; row++)
		first[row] += first[row - 1];
	vector_resize(&graphs->own_entries, vector_last(&graphs->first_own_entry));
	vector_each(entry, entries)
		graphs->own_entries.items[first[row_of_entry[*entry] + 1]++] = *entry;
}

void row_graphs_add(struct report *report)
{
	report->chain_keys = chain_keys_new(report);

	size_t event_count = report->profile->events.count;
	AUTO_FREE struct u32_vector *entries_of = xcalloc(event_count, sizeof(*entries_of));
	AUTO_FREE uint32_t *times_on_path =
		xcalloc(interner_count(&report->frame_parts), sizeof(*times_on_path));

	for (uint32_t i = 0; i < report->selection->entries.count; i++)
		vector_push(&entries_of[report->selection->entries.items[i].event], i);
	vector_each(table, &report->tables) {
		if (report->options.graph.type != GRAPH_NONE)
			table->graphs = xcalloc(1, sizeof(*table->graphs));
		for (uint32_t member = 0; report->options.children && member < table->event_count;
		     member++) {
			struct calltree tree = plant(report, table, member,
						     entries_of[table->first_event + member]);

			add_children(report, table, member, &tree, times_on_path);
			if (table->graphs && !member)
				table->graphs->tree = tree;
			else
				calltree_fini(&tree);
		}
		if (table->graphs) {
			vector_resize(&table->graphs->first_occurrence, table->rows.count);
			list_own_entries(report, table, &entries_of[table->first_event]);
		}
	}
	for (size_t event = 0; event < event_count; event++)
		vector_fini(&entries_of[event]);
}

void row_graphs_remove(struct report *report)
{
	vector_each(table, &report->tables) {
		if (!table->graphs)
			continue;
		calltree_fini(&table->graphs->tree);
		vector_fini(&table->graphs->occurrences);
		vector_fini(&table->graphs->first_occurrence);
		vector_fini(&table->graphs->own_entries);
		vector_fini(&table->graphs->first_own_entry);
		free(table->graphs);
	}
	chain_keys_free(report->chain_keys);
}

struct pruning row_graph_pruning(const struct report *report, const struct report_table *table)
{
	const struct graph_options *options = &report->options.graph;
	bool is_tree = options->type == GRAPH_ABSOLUTE || options->type == GRAPH_FRACTAL;

	return (struct pruning){
		.percent = options->threshold_percent,
		.total = report_total(report, table, 0).period,
		.of_siblings = options->type == GRAPH_FRACTAL,
		.most_siblings = is_tree ? options->print_limit : 0,
	};
}

bool row_has_graph(const struct report *report, const struct report_table *table, uint32_t row)
{
	return table->graphs && report_row_period(report, table, row) >=
					pruning_threshold(row_graph_pruning(report, table), 0);
}

static void plant_own_samples(const struct report *report, const struct report_table *table,
			      uint32_t row, struct calltree *tree)
{
	const struct row_graphs *graphs = table->graphs;
	AUTO_VECTOR struct u32_vector cursor = { 0 };

	calltree_init(tree);
	for (uint32_t i = graphs->first_own_entry.items[row];
	     i < graphs->first_own_entry.items[row + 1]; i++) {
		const struct entry *entry =
			&report->selection->entries.items[graphs->own_entries.items[i]];

		cursor.count = 0;
		add_chain(report, entry, &cursor);

		size_t counted_from =
			report->options.children
				? find_row(report, &table->rows.items[row], &cursor, 0)
				: cursor.count;

		if (!counted_from)  // the shared tree has the whole chain
			continue;
		calltree_append(tree, 0, cursor.items, cursor.count, entry->weight);
		calltree_append(tree, 0, cursor.items + counted_from, cursor.count - counted_from,
				weight_negate(entry->weight));
	}
	calltree_finish(tree);
}

void row_graph(const struct report *report, const struct report_table *table, uint32_t row,
	       struct pruning pruning, struct call_graph *graph)
{
	const struct row_graphs *graphs = table->graphs;
	AUTO_VECTOR struct tips roots = { 0 };
	AUTO(calltree_fini) struct calltree own;

	plant_own_samples(report, table, row, &own);
	tips_add_children(&roots, &own, 0);
	for (uint32_t next = graphs->first_occurrence.items[row]; next;) {
		const struct occurrence *occurrence = &graphs->occurrences.items[next - 1];

		vector_push(&roots,
			    (struct tip){ &graphs->tree, occurrence->node, occurrence->position });
		next = occurrence->next;
	}
	call_graph_build(graph, &roots, report->chain_keys->graph_key.items,
			 report->chain_keys->graph_frames.count, pruning);
}
