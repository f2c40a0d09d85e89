#include "util/latency/latency_tree.h"

struct node {
	bool is_within_wanted, is_shown;
	uint64_t within_ns;  // what its calls or, if that is more, the calls within them took
	uint32_t first_child, next_sibling;  // 0 for none
};

struct forest {
	const struct latency *latency;
	struct node *nodes;  // one for each path
};

/** A caller's number is below its callees', so one pass goes down the tree and one goes up. */
static void mark(const struct forest *forest)
{
	const struct latency *latency = forest->latency;
	const struct call_path *links = latency->pairing.paths.items;
	struct node *nodes = forest->nodes;

	for (size_t i = 1; i < latency->paths.count; i++)
		nodes[i].is_within_wanted = nodes[links[i].caller].is_within_wanted ||
					    latency->rows.items[links[i].callee].is_wanted;
	for (size_t i = latency->paths.count; i-- > 1;) {
		const struct latency_path *path = &latency->paths.items[i];

		nodes[i].is_shown |= nodes[i].is_within_wanted && path->calls;
		nodes[i].within_ns = max_u64(nodes[i].within_ns, path->costs->inclusive);
		nodes[links[i].caller].is_shown |= nodes[i].is_shown;
		nodes[links[i].caller].within_ns += nodes[i].within_ns;
	}
}

static int compare_paths(const void *left, const void *right, void *context)
{
	const struct forest *forest = context;
	const struct latency_path *paths = forest->latency->paths.items;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return COMPARE(forest->nodes[b].within_ns, forest->nodes[a].within_ns)
		       ?: strcmp(paths[a].name, paths[b].name) ?: COMPARE(a, b);
}

static void link_children(const struct forest *forest)
{
	AUTO_VECTOR struct u32_vector shown = { 0 };

	for (uint32_t i = 1; i < forest->latency->paths.count; i++)
		if (forest->nodes[i].is_shown)
			vector_push(&shown, i);
	vector_sort(&shown, compare_paths, forest);
	while (shown.count) {
		uint32_t path = vector_pop(&shown);
		struct node *caller =
			&forest->nodes[forest->latency->pairing.paths.items[path].caller];

		forest->nodes[path].next_sibling = caller->first_child;
		caller->first_child = path;
	}
}

void latency_tree_list(struct latency *latency)
{
	AUTO_FREE struct node *nodes = xcalloc(latency->paths.count + 1, sizeof(*nodes));
	struct forest forest = { latency, nodes };

	mark(&forest);
	link_children(&forest);
	for (uint32_t path = nodes[0].first_child; path;) {
		vector_push(&latency->tree, &latency->paths.items[path]);
		if (nodes[path].first_child) {
			path = nodes[path].first_child;
			continue;
		}
		while (path && !nodes[path].next_sibling)
			path = latency->pairing.paths.items[path].caller;
		path = nodes[path].next_sibling;
	}
}
