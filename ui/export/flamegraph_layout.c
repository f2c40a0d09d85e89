#include "ui/export/flamegraph_layout.h"

#include "util/analysis/calltree.h"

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

/** Each stack has its command's name at the outer end. */
static void gather(struct flame_layout *layout, enum chain_order order, struct calltree *tree)
{
	const struct subject *subject = layout->subject;
	const struct profile *profile = &subject->profile;
	AUTO_VECTOR struct u32_vector cursor = { 0 };
	AUTO(u64_map_fini) struct u64_map name_of_comm = { 0 };	 // plus 1
	ptrdiff_t comm_label = profile_find_label(profile, "comm");

	vector_each(entry, &subject->selection.entries) {
		if (entry->event != layout->event)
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
		calltree_append(tree, 0, cursor.items, cursor.count, entry->weight);
	}
	calltree_finish(tree);
}

/** A node of the tree that waits its turn, and the first of its boxes. */
struct subtree {
	uint32_t node;
	struct flame_box box;
};

DEFINE_VECTOR(subtrees, struct subtree);

static int compare_subtrees(const void *first, const void *second, void *context)
{
	const struct flame_layout *layout = context;
	uint32_t a = ((const struct subtree *)first)->box.name;
	uint32_t b = ((const struct subtree *)second)->box.name;

	return strcmp(layout->names.items[a].text, layout->names.items[b].text) ?: COMPARE(a, b);
}

/** Queues the children of @node that are wide enough, and after them one box for all the rest. */
static void spread_children(struct flame_layout *layout, const struct calltree *tree, uint32_t node,
			    struct flame_box base, struct subtrees *waiting)
{
	const struct calltree_node *nodes = tree->nodes.items;
	AUTO_VECTOR struct subtrees children = { 0 };
	struct flame_box thin = { .name = layout->thin_name };

	for (uint32_t child = nodes[node].first_child; child; child = nodes[child].next_sibling) {
		struct flame_box box = { *calltree_keys(tree, child), .total = nodes[child].total };

		if (flame_layout_fits(layout, box.total.period))
			vector_push(&children, (struct subtree){ child, box });
		else
			weight_add(&thin.total, box.total);
	}
	vector_sort(&children, compare_subtrees, layout);
	layout->is_pruned |= thin.total.period > 0;
	if (flame_layout_fits(layout, thin.total.period))
		vector_push(&children, (struct subtree){ 0, thin });
	vector_each(child, &children) {
		child->box.depth = base.depth + 1;
		child->box.start = base.start;
		child->box.size = child->box.total.period;
		base.start += child->box.size;
	}
	while (children.count)
		vector_push(waiting, vector_pop(&children));
}

void flame_layout_graph(struct flame_layout *layout, enum chain_order order)
{
	AUTO(calltree_fini) struct calltree tree;
	AUTO_VECTOR struct subtrees waiting = { 0 };
	struct flame_box root = { .name = flame_layout_add_name(layout, "all", FLAME_ROOT) };

	calltree_init(&tree);
	gather(layout, order, &tree);
	root.total = tree.nodes.items[0].total;
	layout->span = root.size = root.total.period;
	if (!layout->span)
		return;
	flame_layout_add_box(layout, root);
	spread_children(layout, &tree, 0, root, &waiting);
	while (waiting.count) {
		struct subtree subtree = vector_pop(&waiting);
		const struct calltree_node *node = &tree.nodes.items[subtree.node];
		struct flame_box box = subtree.box;

		for (uint32_t i = 1; i < node->length; i++, box.depth++) {
			flame_layout_add_box(layout, box);
			box.name = calltree_keys(&tree, subtree.node)[i];
		}
		// Reversed, a stack ends in its outermost caller, which spent nothing itself.
		if (subtree.node && order == ORDER_CALLER)
			box.self_period = node->self.period;
		flame_layout_add_box(layout, box);
		if (subtree.node)
			spread_children(layout, &tree, subtree.node, box, &waiting);
	}
}
