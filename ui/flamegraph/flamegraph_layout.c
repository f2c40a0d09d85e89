#include "ui/flamegraph/flamegraph_layout.h"

#include <math.h>

#include "util/report/calltree.h"

static enum flame_kind kind_of(const struct routine *routine)
{
	if (routine->kind == ROUTINE_KERNEL)
		return routine->is_inlined ? FLAME_KERNEL_INLINED : FLAME_KERNEL;
	if (routine->is_inlined)
		return FLAME_INLINED;
	if (routine->kind == ROUTINE_JIT)
		return FLAME_JIT;
	return routine->is_named ? FLAME_USER : FLAME_UNNAMED;
}

uint32_t flame_layout_add_name(struct flame_layout *layout, const char *text, enum flame_kind kind)
{
	vector_push(&layout->names,
		    (struct flame_name){ arena_strdup(&layout->arena, text), NULL, kind });
	return layout->names.count - 1;
}

void flame_layout_init(struct flame_layout *layout, const struct subject *subject, uint32_t event,
		       double least_share)
{
	*layout = (struct flame_layout){ subject, event, .least_share = least_share };
	vector_each(routine, &subject->routines.all)
		vector_push(&layout->names,
			    (struct flame_name){ routine->name, routine->dso, kind_of(routine) });
	layout->thin_name = flame_layout_add_name(layout, "(too thin to draw)", FLAME_THIN);
	if (event < subject->selection.totals.count)
		layout->whole = subject->selection.totals.items[event];
	if (subject->base_title)
		layout->base_whole = subject->selection.totals.items[subject_base_event(event)];
}

void flame_layout_fini(struct flame_layout *layout)
{
	vector_fini(&layout->names);
	vector_fini(&layout->boxes);
	vector_fini(&layout->lane_rows);
	arena_fini(&layout->arena);
}

void flame_layout_add_box(struct flame_layout *layout, struct flame_box box)
{
	struct u32_vector *rows = &layout->lane_rows;

	vector_resize(rows, max_u64(rows->count, box.lane + 1));
	rows->items[box.lane] = max_u64(rows->items[box.lane], box.depth + 1);
	vector_push(&layout->boxes, box);
}

/** The merged stacks of both sides. */
struct graph {
	struct flame_layout *layout;
	enum chain_order order;
	struct calltree tree;			      // which has the sum of their weights
	VECTOR(struct weight) base_self, base_total;  // for each of its nodes
};

static void graph_fini(struct graph *graph)
{
	calltree_fini(&graph->tree);
	vector_fini(&graph->base_self);
	vector_fini(&graph->base_total);
}

static bool is_base(const struct flame_layout *layout, const struct entry *entry)
{
	return layout->subject->base_title && entry->event == subject_base_event(layout->event);
}

static void sum_baseline(struct graph *graph, const struct entry *entries)
{
	const struct calltree *tree = &graph->tree;

	vector_resize(&graph->base_self, tree->nodes.count);
	vector_each(end, &tree->ends)
		if (is_base(graph->layout, &entries[end->entry]))
			weight_add(&graph->base_self.items[end->at], entries[end->entry].weight);
	vector_extend(&graph->base_total, graph->base_self.items, graph->base_self.count);
	for (uint32_t node = tree->nodes.count; node--;)
		calltree_each_child(child, tree, node)
			weight_add(&graph->base_total.items[node], graph->base_total.items[child]);
}

/** Each stack has its command's name at the outer end. */
static void gather(struct graph *graph)
{
	struct flame_layout *layout = graph->layout;
	enum chain_order order = graph->order;
	const struct subject *subject = layout->subject;
	const struct profile *profile = &subject->profile;
	AUTO_VECTOR struct u32_vector cursor = { 0 };
	AUTO(u64_map_fini) struct u64_map name_of_comm = { 0 };	 // plus 1
	ptrdiff_t comm_label = profile_find_label(profile, "comm");

	vector_each(entry, &subject->selection.entries) {
		if (entry->event != layout->event && !is_base(layout, entry))
			continue;

		uint64_t comm = profile_label(profile, entry->labels, comm_label);
		uint64_t *name = comm == LABEL_ABSENT ? NULL : u64_map_at(&name_of_comm, comm);

		if (name && !*name)
			*name = 1 + flame_layout_add_name(layout,
							  interner_get(&profile->strings, comm),
							  FLAME_THREAD);
		cursor.count = 0;
		if (name && order == ORDER_CALLER)
			vector_push(&cursor, *name - 1);
		routines_of_entry(&subject->routines, entry, order, &cursor);
		if (name && order == ORDER_CALLEE)
			vector_push(&cursor, *name - 1);
		calltree_append(&graph->tree, 0, cursor.items, cursor.count,
				entry - subject->selection.entries.items);
	}
	calltree_finish(&graph->tree, subject->selection.entries.items);
	sum_baseline(graph, subject->selection.entries.items);
}

/** The width of @box in its lane. */
static uint64_t size_of(const struct flame_layout *layout, const struct flame_box *box)
{
	const double parts_per_percent = 1e10;

	if (!layout->subject->base_title)
		return box->total.period;

	double percent = box->lane == FLAME_BASE_LANE
				 ? flame_percent(box->base_total.period, layout->base_whole)
				 : flame_percent(box->total.period, layout->whole);

	return (uint64_t)(parts_per_percent * fmin(percent, 100));  // more if the whole overflowed
}

/** The first of the boxes of @node, not yet placed. */
static struct flame_box box_of(const struct graph *graph, uint32_t node, uint32_t name,
			       uint32_t lane)
{
	struct weight base = graph->base_total.items[node];
	struct flame_box box = { name, .lane = lane, .base_total = base, .node = node,
				 .total = weight_less(graph->tree.nodes.items[node].total, base) };

	box.size = size_of(graph->layout, &box);
	return box;
}

static int compare_boxes(const void *first, const void *second, void *context)
{
	const struct flame_layout *layout = context;
	const struct flame_box *left = first, *right = second;
	uint32_t a = left->name, b = right->name;
	int by_width = layout->is_widest_first ? COMPARE(right->size, left->size) : 0;

	return by_width ?: strcmp(layout->names.items[a].text, layout->names.items[b].text) ?: COMPARE(a, b);
}

/** Queues the children of @parent that are wide enough, and after them one box for all the rest. */
static void spread_children(const struct graph *graph, struct flame_box parent,
			    struct flame_boxes *waiting)
{
	struct flame_layout *layout = graph->layout;
	AUTO_VECTOR struct flame_boxes children = { 0 };
	struct flame_box thin = { layout->thin_name, .lane = parent.lane, .node = parent.node };

	calltree_each_child(child, &graph->tree, parent.node) {
		struct flame_box box =
			box_of(graph, child, *calltree_keys(&graph->tree, child), parent.lane);

		if (flame_layout_fits(layout, box.size)) {
			vector_push(&children, box);
			continue;
		}
		weight_add(&thin.total, box.total);
		weight_add(&thin.base_total, box.base_total);
	}
	vector_sort(&children, compare_boxes, layout);
	thin.size = size_of(layout, &thin);
	layout->is_pruned |= thin.size > 0;
	if (flame_layout_fits(layout, thin.size))
		vector_push(&children, thin);
	vector_each(child, &children) {
		child->depth = parent.depth + 1;
		child->start = parent.start;
		parent.start += child->size;
	}
	while (children.count)
		vector_push(waiting, vector_pop(&children));
}

static void lay_out_lane(const struct graph *graph, struct flame_box root)
{
	struct flame_layout *layout = graph->layout;
	AUTO_VECTOR struct flame_boxes waiting = { 0 };

	flame_layout_add_box(layout, root);
	spread_children(graph, root, &waiting);
	while (waiting.count) {
		struct flame_box box = vector_pop(&waiting);
		const struct calltree_node *node = &graph->tree.nodes.items[box.node];

		if (box.name == layout->thin_name) {
			flame_layout_add_box(layout, box);
			continue;
		}
		for (uint32_t i = 1; i < node->length; i++, box.depth++) {
			flame_layout_add_box(layout, box);
			box.name = calltree_keys(&graph->tree, box.node)[i];
		}
		// Reversed, a stack ends in its outermost caller, which spent nothing itself.
		if (graph->order == ORDER_CALLER) {
			box.base_self_period = graph->base_self.items[box.node].period;
			box.self_period =
				calltree_self(&graph->tree, box.node).period - box.base_self_period;
		}
		flame_layout_add_box(layout, box);
		spread_children(graph, box, &waiting);
	}
}

static uint32_t name_root(struct flame_layout *layout, uint32_t lane)
{
	const struct subject *subject = layout->subject;
	AUTO_FREE char *name = !subject->base_title ? xstrdup("all")
			       : lane == FLAME_BASE_LANE
				       ? xasprintf("before: %s", subject->base_title)
				       : xasprintf("after: %s", subject->title);

	return flame_layout_add_name(layout, name, FLAME_ROOT);
}

void flame_layout_graph(struct flame_layout *layout, enum chain_order order)
{
	AUTO(graph_fini) struct graph graph = { layout, .order = order };
	struct flame_box roots[FLAME_SIDES];

	calltree_init(&graph.tree);
	gather(&graph);

	uint32_t lanes = layout->subject->base_title ? FLAME_SIDES : 1;

	for (uint32_t lane = 0; lane < lanes; lane++) {
		roots[lane] = box_of(&graph, 0, name_root(layout, lane), lane);
		layout->span = max_u64(layout->span, roots[lane].size);
	}
	for (uint32_t lane = 0; lane < lanes; lane++)
		if (roots[lane].size)
			lay_out_lane(&graph, roots[lane]);
	vector_each(box, &layout->boxes)
		box->node = graph.tree.serials.items[box->node];
}
