#include "ui/tui/flame_tree.h"

// As in a saved graph, this bounds the memory however many distinct stacks there are.
#define LEAST_SHARE 1e-4

struct flame_tree *flame_tree_new(const struct subject *subject, uint32_t event,
				  enum chain_order order)
{
	struct flame_tree *tree = xcalloc(1, sizeof(*tree));

	tree->order = order;
	flame_layout_init(&tree->layout, subject, event, LEAST_SHARE);
	// Or specks would crowd between the few names that fit.
	tree->layout.is_widest_first = true;
	flame_layout_graph(&tree->layout, order);

	uint32_t count = tree->layout.boxes.count;

	tree->parent = xcalloc(count, sizeof(*tree->parent));
	tree->end = xcalloc(count, sizeof(*tree->end));
	for (uint32_t frame = 0; frame < count; frame++) {
		uint32_t open = frame ? frame - 1 : 0;

		for (; open &&
		       flame_tree_box(tree, open)->depth >= flame_tree_box(tree, frame)->depth;
		     open = tree->parent[open])
			tree->end[open] = frame;
		tree->parent[frame] = open;
		tree->end[frame] = count;
	}
	return tree;
}

void flame_tree_free(struct flame_tree *tree)
{
	flame_layout_fini(&tree->layout);
	free(tree->parent);
	free(tree->end);
	free(tree);
}

static double columns_of(const struct flame_window *window, uint64_t size)
{
	double share = (double)size / (double)flame_tree_box(window->tree, window->zoom)->size;

	return (share < 1 ? share : 1) * window->width;	 // more if the periods overflowed
}

struct flame_span flame_window_span(const struct flame_window *window, uint32_t frame)
{
	if (frame <= window->zoom)
		return (struct flame_span){ 0, window->width, false };

	const struct flame_box *box = flame_tree_box(window->tree, frame);
	uint64_t start = box->start - flame_tree_box(window->tree, window->zoom)->start;
	int x = (int)columns_of(window, start), end = (int)columns_of(window, start + box->size);

	return (struct flame_span){ x, end - x, columns_of(window, box->size) < 1 };
}

uint32_t flame_window_beside(const struct flame_window *window, uint32_t frame, bool rightwards)
{
	const struct flame_tree *tree = window->tree;
	uint32_t found = frame, end = rightwards ? tree->end[window->zoom] : frame;

	for (uint32_t at = rightwards ? tree->end[frame] : window->zoom; at < end;) {
		bool is_thin = flame_window_span(window, at).is_thin;
		bool is_level =
			flame_tree_box(tree, at)->depth == flame_tree_box(tree, frame)->depth;

		if (is_level && (!is_thin || tree->parent[at] == window->zoom)) {
			found = at;
			if (rightwards)
				break;
		}
		at = is_level || is_thin ? tree->end[at] : at + 1;
	}
	return found;
}

uint32_t flame_window_child(const struct flame_window *window, uint32_t frame, uint32_t trail)
{
	const struct flame_tree *tree = window->tree;

	for (uint32_t child = frame + 1; child < tree->end[frame]; child = tree->end[child])
		if (flame_tree_holds(tree, child, frame < window->zoom ? window->zoom : trail))
			return child;
	return frame + 1 < tree->end[frame] ? frame + 1 : frame;
}

static bool comes_before(const struct flame_tree *tree, uint32_t a, uint32_t b)
{
	return (COMPARE(flame_tree_box(tree, b)->size, flame_tree_box(tree, a)->size)
			?: COMPARE(a, b)) < 0;
}

uint32_t flame_tree_next(const struct flame_tree *tree, uint32_t frame, const bool *is_wanted)
{
	uint32_t first = 0, next = 0;

	for (uint32_t at = 1; at < tree->layout.boxes.count; at++) {
		if (!is_wanted[flame_tree_box(tree, at)->name])
			continue;
		if (!first || comes_before(tree, at, first))
			first = at;
		if (comes_before(tree, frame, at) && (!next || comes_before(tree, at, next)))
			next = at;
	}
	return next ?: first ?: frame;
}
