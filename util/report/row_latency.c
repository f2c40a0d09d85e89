#include "util/report/row_latency.h"

#include "util/report/row_graphs.h"

/** They are the Children of a selection whose periods are latencies. */
static void add_children(struct report *report, const struct selection *scaled)
{
	const struct selection *selection = report->selection;
	struct graph_options graph = report->options.graph;

	report->selection = scaled;
	report->options.graph.type = GRAPH_NONE;
	row_graphs_add(report);
	row_graphs_remove(report);
	report->chain_keys = NULL;
	report->selection = selection;
	report->options.graph = graph;
	vector_each(table, &report->tables) {
		vector_each(cost, &table->costs) {
			cost->children_latency = cost->children_period;
			cost->children_period = 0;
		}
	}
}

void row_latency_add(struct report *report, const uint32_t *table_of_event)
{
	const struct selection *selection = report->selection;
	ptrdiff_t label = selection_parallelism_label(report->profile);
	struct selection scaled = *selection;
	AUTO_FREE struct entry *entries = xcalloc(selection->entries.count, sizeof(*entries));

	scaled.entries.items = entries;
	for (size_t i = 0; i < selection->entries.count; i++) {
		struct entry entry = selection->entries.items[i];
		struct report_table *table = &report->tables.items[table_of_event[entry.event]];
		struct row_cost *cost = report_cost(table, report->row_of_entry.items[i],
						    entry.event - table->first_event);

		entry.weight.period = entry_latency(report->profile, &entry, label);
		entries[i] = entry;
		cost->latency += entry.weight.period;
		cost->children_latency = cost->latency;
	}
	if (report->options.children)
		add_children(report, &scaled);
}
