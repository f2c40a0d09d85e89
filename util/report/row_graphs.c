#include "util/report/row_graphs.h"

#include "util/report/chain_keys.h"
#include "util/report/hierarchy.h"
#include "util/report/row_tree.h"
#include "util/system/parallel.h"

enum {
	CHAINS_PER_TURN = 4096,
	STACKS_PER_CHAIN = 64,	// that the arrays of all trees may cover together
	FEW_TREES = 8,		// which are worth their arrays in any case
};

struct row_graphs {
	// With children: the trees, and for each row its position among a tree's rows, plus 1.
	struct row_tree *trees;
	struct u32_vector *place_of_row;
	size_t tree_count;
	// Without: the entries of the selection, ordered by their row, and where each row's begin.
	struct u32_vector own_entries, first_own_entry;
};

struct tree_job {
	const struct report *report;
	const struct report_table *table;
	const struct u32_vector *entries;  // of one event
	struct row_graphs *graphs;
	uint32_t *scratch;  // for each tree, that of row_tree_init()
};

/** Stacks differ in cost from one stretch of a run to the next, so they are dealt out in turns. */
static void build_tree(void *context, UNUSED unsigned worker, size_t number)
{
	const struct tree_job *job = context;
	const struct u32_vector *all = job->entries;
	AUTO_VECTOR struct u32_vector own = { 0 };
	struct row_tree tree;  // apart from its neighbours' cache lines

	for (size_t first = number * CHAINS_PER_TURN; first < all->count;
	     first += job->graphs->tree_count * CHAINS_PER_TURN)
		vector_extend(&own, all->items + first,
			      min_u64(CHAINS_PER_TURN, all->count - first));
	row_tree_init(&tree, job->report, job->table, own.items, own.count,
		      job->scratch + number * job->report->frame_parts.count);
	job->graphs->trees[number] = tree;
}

/** Trees repeat each other's upper parts, and each needs an array over all stacks to be built. */
static size_t count_trees(const struct report *report, size_t entries)
{
	size_t affordable = entries * STACKS_PER_CHAIN / report->profile->stacks.count;

	return min_u64(min_u64(report->options.jobs, max_u64(affordable, FEW_TREES)),
		       (entries + CHAINS_PER_TURN - 1) / CHAINS_PER_TURN);
}

static void add_children(struct report_table *table, uint32_t member, struct tree_job job)
{
	struct row_graphs *graphs = job.graphs;

	graphs->tree_count = count_trees(job.report, job.entries->count);
	graphs->trees = xcalloc(graphs->tree_count, sizeof(*graphs->trees));
	graphs->place_of_row = xcalloc(graphs->tree_count, sizeof(*graphs->place_of_row));
	parallel_for(job.report->options.jobs, graphs->tree_count, build_tree, &job);
	for (size_t i = 0; i < graphs->tree_count; i++) {
		struct u32_vector *places = &graphs->place_of_row[i];

		vector_each(found, &graphs->trees[i].rows) {
			uint32_t row = report_add_row(table, found->row);
			struct row_cost *cost = report_cost(table, row, member);

			*(job.report->goes_by_latency ? &cost->children_latency
						      : &cost->children_period) += found->period;
			if (graphs != table->graphs)
				continue;
			vector_resize(places, table->rows.count);
			places->items[row] = found - graphs->trees[i].rows.items + 1;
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

static void graphs_fini(struct row_graphs *graphs)
{
	for (size_t i = 0; i < graphs->tree_count; i++) {
		row_tree_fini(&graphs->trees[i]);
		vector_fini(&graphs->place_of_row[i]);
	}
	free(graphs->trees);
	free(graphs->place_of_row);
	vector_fini(&graphs->own_entries);
	vector_fini(&graphs->first_own_entry);
}

void row_graphs_add(struct report *report)
{
	report->chain_keys = chain_keys_new(report);

	size_t event_count = report->profile->events.count;
	AUTO_FREE struct u32_vector *entries_of = xcalloc(event_count, sizeof(*entries_of));
	size_t most_trees = count_trees(report, report->selection->entries.count);
	AUTO_FREE uint32_t *scratch =
		xcalloc(report->frame_parts.count * most_trees, sizeof(*scratch));

	for (uint32_t i = 0; i < report->selection->entries.count; i++)
		vector_push(&entries_of[report->selection->entries.items[i].event], i);
	vector_each(table, &report->tables) {
		const struct u32_vector *entries = &entries_of[table->first_event];

		if (report->options.graph.type != GRAPH_NONE)
			table->graphs = xcalloc(1, sizeof(*table->graphs));
		if (!report->options.children)
			list_own_entries(report, table, entries);
		for (uint32_t member = 0; report->options.children && member < table->event_count;
		     member++) {
			AUTO(graphs_fini) struct row_graphs passing = { 0 };
			struct row_graphs *graphs =
				table->graphs && !member ? table->graphs : &passing;

			add_children(table, member,
				     (struct tree_job){ report, table, entries + member, graphs,
							scratch });
		}
	}
	for (size_t event = 0; event < event_count; event++)
		vector_fini(&entries_of[event]);
}

void row_graphs_remove(struct report *report)
{
	vector_each(table, &report->tables) {
		if (table->graphs)
			graphs_fini(table->graphs);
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
		.total = report_period(report, table),
		.of_siblings = options->type == GRAPH_FRACTAL,
		.most_siblings = is_tree ? options->print_limit : 0,
	};
}

bool row_has_graph(const struct report *report, const struct report_table *table, uint32_t row)
{
	return table->graphs && !hierarchy_is_inner(table, row) &&
	       report_row_period(report, table, row) >=
		       pruning_threshold(row_graph_pruning(report, table), 0);
}

static void add_own_samples(const struct report *report, const struct row_graphs *graphs,
			    uint32_t row, struct calltree *tree)
{
	const uint32_t *first = &graphs->first_own_entry.items[row];

	if (first[1] > first[0])
		row_tree_add_chains(tree, 0, report, graphs->own_entries.items + first[0],
				    first[1] - first[0]);
	calltree_finish(tree, report_entries(report));
}

void row_graph(const struct report *report, const struct report_table *table, uint32_t row,
	       struct pruning pruning, struct call_graph *graph)
{
	const struct row_graphs *graphs = table->graphs;
	struct graph_share shares[graphs->tree_count + 1];
	struct graph_sources sources = { shares, 0, report_entries(report),
					 report->chain_keys->graph_key.items,
					 report->chain_keys->graph_frames.count };
	AUTO(calltree_fini) struct calltree own;

	calltree_init(&own);
	if (!report->options.children) {
		add_own_samples(report, graphs, row, &own);
		shares[sources.share_count++] = (struct graph_share){ &own, .whole = own.ends };
	}
	for (size_t i = 0; i < graphs->tree_count; i++) {
		const struct u32_vector *places = &graphs->place_of_row[i];

		if (row >= places->count || !places->items[row])
			continue;
		shares[sources.share_count] =
			graphs->trees[i].rows.items[places->items[row] - 1].share;
		shares[sources.share_count++].tree = &graphs->trees[i].chains;
	}
	call_graph_build(graph, &sources, pruning);
}
