#include "util/report/row_latency.h"

#include "util/report/row_graphs.h"

static bool latency_leads(const struct layout *layout)
{
	vector_each(column, &layout->order)
		if (sort_key_is_measure(&layout->columns.items[*column]))
			return measure_is_latency(layout->columns.items[*column].kind);
	return false;
}

/** Adds the Children of the measure that the graphs will not go by. */
static void add_other_children(struct report *report)
{
	struct graph_options graph = report->options.graph;

	report->goes_by_latency = !report->goes_by_latency;
	report->options.graph.type = GRAPH_NONE;
	row_graphs_add(report);
	row_graphs_remove(report);
	report->chain_keys = NULL;
	report->options.graph = graph;
	report->goes_by_latency = !report->goes_by_latency;
}

void row_latency_add(struct report *report, const uint32_t *table_of_event)
{
	const struct selection *selection = report->selection;
	ptrdiff_t label = selection_parallelism_label(report->profile);

	report->latency_entries = xcalloc(selection->entries.count, sizeof(struct entry));
	report->goes_by_latency = latency_leads(report->options.layout);
	for (size_t i = 0; i < selection->entries.count; i++) {
		struct entry entry = selection->entries.items[i];
		struct report_table *table = &report->tables.items[table_of_event[entry.event]];
		struct row_cost *cost = report_cost(table, report->row_of_entry.items[i],
						    entry.event - table->first_event);

		entry.weight.period = entry_latency(report->profile, &entry, label);
		report->latency_entries[i] = entry;
		cost->latency += entry.weight.period;
		cost->children_latency = report->options.children ? 0 : cost->latency;
	}
	if (report->options.children)
		add_other_children(report);
}
