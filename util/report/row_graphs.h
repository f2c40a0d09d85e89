/**
 * What a report takes from stacks: the Children of its rows, and their call graphs.
 *
 * The stacks of an event go into a few call trees, one for each worker. A row's Children are the
 * subtrees in which the row occurs for the first time on the way down, which counts recursion once,
 * and its graph is the sum of those subtrees. perf makes one exception: a sample adds its whole
 * chain to its own row.
 */
#pragma once

#include "util/report/report.h"

/** Adds the rows of callers if children are on, and keeps what row_graph() needs. */
void row_graphs_add(struct report *report);
void row_graphs_remove(struct report *report);

struct pruning row_graph_pruning(const struct report *report, const struct report_table *table);

/** Whether row_graph() could find anything to show. */
bool row_has_graph(const struct report *report, const struct report_table *table, uint32_t row);

/** Builds the graph of a row for which row_has_graph(). Any thread may call. */
void row_graph(const struct report *report, const struct report_table *table, uint32_t row,
	       struct pruning pruning, struct call_graph *graph);
