#include "ui/report/report_text.h"

#include "ui/write/colour.h"
#include "ui/write/short_name.h"
#include "util/report/chain_keys.h"
#include "util/report/row_graphs.h"

enum {
	MARGIN = 12,
	LEVEL_WIDTH = 11,
	FLAT_VALUE_MARGIN = 11,
	FLAT_FRAME_MARGIN = 16,
	// These two keep the text of deep stacks from growing with the cube of their depth.
	MOST_LEVELS = 32,   // the indent then starts again from the left
	MOST_FRAMES = 256,  // with children on, where each frame has a graph that goes on from it
};

struct drawing {
	const struct report *report;
	const struct report_style *style;
	struct call_graph graph;
	struct pruning pruning;
	uint64_t row_period;
	struct text *text;

	bool hides_first_frame;
	unsigned margin;
	uint32_t first_depth;	   // of the nodes that are drawn as branches
	struct u32_vector path;	   // the nodes that the one being drawn hangs from, and itself
	struct u32_vector frames;  // for each depth down to there, the frames that lie above it
};

static void add_value(struct drawing *drawing, struct weight weight, uint64_t whole, bool colour)
{
	enum graph_value value = drawing->report->options.graph.value;

	if (value == GRAPH_PERCENT)
		colour_add_percent(drawing->text, weight.period, whole, 0, colour);
	else
		text_add_decimal(drawing->text,
				 value == GRAPH_COUNT ? weight.samples : weight.period, 0, ' ');
}

static void add_frame_line(struct drawing *drawing, const struct graph_node *node, uint32_t i)
{
	chain_keys_format(drawing->report, drawing->graph.keys.items[node->first_key + i],
			  drawing->style->short_names ? short_name_add : text_add_visible,
			  drawing->text);
	text_add_char(drawing->text, '\n');
}

static const struct graph_node *path_node(const struct drawing *drawing, size_t level)
{
	return &drawing->graph.nodes.items[drawing->path.items[level]];
}

static bool has_remainder(const struct drawing *drawing, const struct graph_node *node)
{
	return drawing->pruning.of_siblings && node->hidden.period;
}

/** Indents past the first @levels of the path, with a line for each that has siblings to come. */
static void indent(struct drawing *drawing, size_t levels)
{
	size_t skipped =
		drawing->path.count ? (drawing->path.count - 1) / MOST_LEVELS * MOST_LEVELS : 0;
	size_t start = drawing->text->count;

	if (skipped)
		text_printf(drawing->text, "   [+%zu]", skipped);
	text_repeat(drawing->text, ' ',
		    (ptrdiff_t)(start + drawing->margin - drawing->text->count));
	for (size_t level = skipped; level < levels; level++) {
		const struct graph_node *node = path_node(drawing, level);

		text_add_char(drawing->text,
			      !node->is_last || has_remainder(drawing, node) ? '|' : ' ');
		text_repeat(drawing->text, ' ', LEVEL_WIDTH - 1);
	}
}

static void start_branch(struct drawing *drawing, const struct graph_node *node,
			 struct weight weight, bool is_last)
{
	uint64_t whole = !drawing->pruning.of_siblings ? drawing->pruning.total
			 : node->depth		       ? node->siblings.period
						       : drawing->row_period;

	indent(drawing, drawing->path.count - 1);
	text_add(drawing->text, is_last ? " --" : "|--");
	add_value(drawing, weight, whole, drawing->style->colour);
	text_add(drawing->text, "--");
}

/** Leaves the path's nodes until @levels remain. A fractal then owns up to what it left out. */
static void climb_to(struct drawing *drawing, size_t levels)
{
	for (; drawing->path.count > levels; drawing->path.count--) {
		const struct graph_node *node = path_node(drawing, drawing->path.count - 1);

		if (node->is_last && has_remainder(drawing, node)) {
			start_branch(drawing, node, node->hidden, true);
			text_add(drawing->text, "[...]\n");
		}
	}
}

/** How many frames of @node come before the limit. Nodes are to be given in order. */
static uint32_t frames_to_draw(struct drawing *drawing, const struct graph_node *node)
{
	vector_resize(&drawing->frames, node->depth + 2);

	uint32_t above = drawing->frames.items[node->depth];

	drawing->frames.items[node->depth + 1] = above + node->length;
	if (!drawing->report->options.children)
		return node->length;
	return above < MOST_FRAMES ? min_u64(node->length, MOST_FRAMES - above) : 0;
}

static void mark_cut(struct drawing *drawing, const struct graph_node *node)
{
	bool has_callees =
		node != &vector_last(&drawing->graph.nodes) && node[1].depth > node->depth;

	if (!drawing->report->options.children ||
	    drawing->frames.items[node->depth + 1] + has_callees <= MOST_FRAMES)
		return;
	indent(drawing, drawing->path.count);
	text_add(drawing->text,
		 "[deeper frames: see that function's row, or give --no-children]\n");
}

static void draw_branch(struct drawing *drawing, uint32_t number)
{
	const struct graph_node *node = &drawing->graph.nodes.items[number];
	size_t level = node->depth - drawing->first_depth;
	uint32_t length = frames_to_draw(drawing, node);

	if (!length)
		return;
	climb_to(drawing, level);
	vector_push(&drawing->path, number);
	indent(drawing, level);
	text_add(drawing->text, "|          \n");
	start_branch(drawing, node, node->total, node->is_last && !has_remainder(drawing, node));
	for (uint32_t i = 0; i < length; i++) {
		if (i)
			indent(drawing, level + 1);
		add_frame_line(drawing, node, i);
	}
	mark_cut(drawing, node);
}

/** A single root that carries the whole row needs no number. */
static void draw_trunk(struct drawing *drawing, const struct graph_node *root)
{
	uint32_t length = frames_to_draw(drawing, root);

	drawing->first_depth = 1;
	for (uint32_t i = drawing->hides_first_frame; i < length; i++) {
		indent(drawing, 0);
		if (drawing->margin == MARGIN) {
			text_add(drawing->text, "|\n");
			indent(drawing, 0);
			text_add(drawing->text, "---");
			drawing->margin += 3;
		}
		add_frame_line(drawing, root, i);
	}
	mark_cut(drawing, root);
}

static void draw_tree(struct drawing *drawing)
{
	const struct graph_node *root = drawing->graph.nodes.items;
	size_t start = drawing->text->count;

	if (root->is_last && root->total.period == drawing->row_period)
		draw_trunk(drawing, root);
	for (uint32_t number = drawing->first_depth; number < drawing->graph.nodes.count; number++)
		draw_branch(drawing, number);
	climb_to(drawing, 0);
	if (drawing->text->count > start)
		text_add_char(drawing->text, '\n');
}

/** Lists the chain that ends with the path's last node. */
static void list_chain(struct drawing *drawing, struct weight weight)
{
	bool flat = drawing->report->options.graph.type == GRAPH_FLAT;
	const char *separator = " ";

	text_repeat(drawing->text, ' ', flat ? FLAT_VALUE_MARGIN : 0);
	add_value(drawing, weight, drawing->pruning.total, flat && drawing->style->colour);
	for (size_t level = 0; level < drawing->path.count; level++) {
		const struct graph_node *node = path_node(drawing, level);

		for (uint32_t i = 0; i < node->length; i++) {
			text_add(drawing->text, flat ? "\n" : separator);
			text_repeat(drawing->text, ' ', flat ? FLAT_FRAME_MARGIN : 0);
			chain_keys_format(
				drawing->report, drawing->graph.keys.items[node->first_key + i],
				drawing->style->short_names ? short_name_add : text_add_visible,
				drawing->text);
			separator = drawing->style->separator ?: ";";
		}
	}
	text_add(drawing->text, flat ? "\n\n" : "\n");
}

static int compare_self(const void *left, const void *right, void *context)
{
	const struct graph_node *nodes = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return COMPARE(nodes[b].self.period, nodes[a].self.period) ?: COMPARE(a, b);
}

static void list_chains(struct drawing *drawing)
{
	const struct graph_node *nodes = drawing->graph.nodes.items;
	uint64_t threshold = pruning_threshold(drawing->pruning, 0);
	AUTO_FREE uint32_t *parents = xcalloc(drawing->graph.nodes.count, sizeof(*parents));
	AUTO_VECTOR struct u32_vector ends = { 0 };

	for (uint32_t number = 0; number < drawing->graph.nodes.count; number++) {
		drawing->path.count = nodes[number].depth;
		parents[number] = drawing->path.count ? vector_last(&drawing->path) : 0;
		vector_push(&drawing->path, number);
		if (nodes[number].self.samples && nodes[number].self.period >= threshold)
			vector_push(&ends, number);
	}
	vector_sort(&ends, compare_self, nodes);
	ends.count = min_u64(ends.count, drawing->report->options.graph.print_limit ?: ends.count);
	vector_each(end, &ends) {
		drawing->path.count = nodes[*end].depth + 1;
		for (uint32_t level = drawing->path.count, number = *end; level--;
		     number = parents[number])
			drawing->path.items[level] = number;
		list_chain(drawing, nodes[*end].self);
	}
}

/** Under a row that starts with its symbol, a graph of callers does not say that name again. */
static bool repeats_row(const struct drawing *drawing, const struct report_table *table,
			uint32_t row)
{
	const struct report *report = drawing->report;
	const struct cell *first =
		&report->chain_keys->graph_frames.items[drawing->graph.keys.items[0]];

	vector_each(column, &report->options.layout->order) {
		const struct sort_key *key = report->columns.items[*column].key;

		if (!sort_key_is_measure(key))
			return report->options.graph.order == ORDER_CALLEE &&
			       !strcmp(key->name, "symbol") &&
			       cell_equal(first, report_cell(report, table, row, *column));
	}
	return false;
}

void graph_text_add(const struct report *report, const struct report_table *table, uint32_t row,
		    const struct report_style *style, struct text *text)
{
	enum graph_type type = report->options.graph.type;
	struct drawing drawing = {
		.report = report,
		.style = style,
		.pruning = row_graph_pruning(report, table),
		.row_period = report_row_period(report, table, row),
		.text = text,
		.margin = MARGIN,
	};

	row_graph(report, table, row, drawing.pruning, &drawing.graph);
	if (type == GRAPH_FLAT || type == GRAPH_FOLDED) {
		list_chains(&drawing);
	} else if (drawing.graph.nodes.count) {
		drawing.hides_first_frame = repeats_row(&drawing, table, row);
		draw_tree(&drawing);
	}
	call_graph_fini(&drawing.graph);
	vector_fini(&drawing.path);
	vector_fini(&drawing.frames);
}
