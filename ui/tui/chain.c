#include "ui/tui/chain.h"

#include "ui/write/colour.h"
#include "ui/write/short_name.h"
#include "util/report/chain_keys.h"
#include "util/report/row_graphs.h"

enum {
	MARGIN = 2,
	INDENT = 2,
	// A row is pruned as if it were at least this part of the whole.
	LEAST_SHARE_DIVISOR = 10
};

static struct pruning pruning_for(const struct report *report, const struct report_table *table,
				  uint32_t row, double percent_limit)
{
	struct pruning pruning = row_graph_pruning(report, table);
	uint64_t period = report_row_period(report, table, row);

	if (percent_limit > 0)
		pruning.percent = percent_limit;
	else if (period < pruning.total / LEAST_SHARE_DIVISOR)
		pruning.total = period * LEAST_SHARE_DIVISOR;
	return pruning;
}

static void add_run(struct chain *chain, const struct report *report, const uint32_t *keys,
		    const struct graph_node *node, uint64_t whole)
{
	AUTO(text_fini) struct text name = { 0 };

	for (uint32_t i = 0; i < node->length; i++) {
		name.count = 0;
		chain_keys_format(report, keys[i], text_add_visible, &name);
		vector_push(&chain->lines,
			    (struct chain_line){
				    .name = interner_add_string(&chain->names, text_string(&name)),
				    .site = report->chain_keys->graph_frames.items[keys[i]].example,
				    .depth = node->depth + (i > 0),
				    .end = chain->lines.count + 1,
				    .has_value = !i,
				    .weight = node->total,
				    .whole = whole,
			    });
	}
}

static void end_runs(struct chain *chain, struct u32_vector *path, size_t depth)
{
	while (path->count > depth)
		chain->lines.items[vector_pop(path)].end = chain->lines.count;
}

struct chain *chain_new(const struct sheet *sheet, const struct report_table *table, uint32_t row,
			double percent_limit)
{
	const struct report *report = &sheet->report;
	struct chain *chain = xcalloc(1, sizeof(*chain));
	struct pruning pruning = pruning_for(report, table, row, percent_limit);
	AUTO(call_graph_fini) struct call_graph graph;
	AUTO_VECTOR struct u32_vector path = { 0 };

	chain->value = report->options.graph.value;
	row_graph(report, table, row, pruning, &graph);
	vector_each(node, &graph.nodes) {
		uint64_t whole = !pruning.of_siblings ? report_period(report, table)
				 : node->depth	      ? node->siblings.period
						      : report_row_period(report, table, row);

		end_runs(chain, &path, node->depth);
		vector_push(&path, chain->lines.count);
		add_run(chain, report, graph.keys.items + node->first_key, node, whole);
	}
	end_runs(chain, &path, 0);
	chain_fold_all(chain, false);
	return chain;
}

void chain_free(struct chain *chain)
{
	if (!chain)
		return;
	vector_fini(&chain->lines);
	vector_fini(&chain->visible);
	interner_fini(&chain->names);
	free(chain);
}

static void fold_lines(struct chain *chain, uint32_t first, uint32_t end, bool is_open)
{
	struct chain_line *lines = chain->lines.items;

	for (uint32_t line = first; line < end; line++)
		lines[line].is_open = is_open;
	chain->visible.count = 0;
	for (uint32_t line = 0; line < chain->lines.count;
	     line = lines[line].is_open ? line + 1 : lines[line].end)
		vector_push(&chain->visible, line);
}

void chain_fold(struct chain *chain, uint32_t line, bool is_open, bool wholly)
{
	fold_lines(chain, line, wholly ? chain->lines.items[line].end : line + 1, is_open);
}

void chain_fold_all(struct chain *chain, bool is_open)
{
	fold_lines(chain, 0, chain->lines.count, is_open);
}

size_t chain_add_line(const struct chain *chain, uint32_t line, uint32_t flat_levels,
		      bool full_names, struct text *text)
{
	const struct chain_line *own = &chain->lines.items[line];
	const char *name = interner_get(&chain->names, own->name);
	size_t indent = MARGIN + (own->depth - min_u64(own->depth, flat_levels)) * INDENT;
	AUTO(text_fini) struct text scratch = { 0 };

	text_repeat(text, ' ', (ptrdiff_t)indent);
	text_add(text, !chain_line_folds(chain, line) ? "  " : own->is_open ? "- " : "+ ");
	if (own->has_value) {
		if (chain->value == GRAPH_PERCENT)
			colour_add_percent(text, own->weight.period, own->whole, 0, false);
		else
			text_add_decimal(text,
					 chain->value == GRAPH_COUNT ? own->weight.samples
								     : own->weight.period,
					 0, ' ');
		text_add_char(text, ' ');
	}
	text_add(text, full_names ? name : short_name(name, &scratch));
	return indent + 2;
}
