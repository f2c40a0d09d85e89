#include "util/wall/paths.h"

struct path_node {
	struct path_node *parent, *children[2];
	struct u64_map sums;
};

static struct path_node **leaf_of(struct paths *paths, uint32_t thread)
{
	if (thread >= paths->leaves.count)
		vector_resize(&paths->leaves, thread + 1);
	return &paths->leaves.items[thread];
}

static struct path_node *new_node(struct path_node *parent)
{
	struct path_node *node = xcalloc(1, sizeof(*node));

	node->parent = parent;
	return node;
}

static void free_node(struct path_node *node)
{
	u64_map_fini(&node->sums);
	free(node);
}

static void add_sums(struct u64_map *sums, const struct u64_map *more)
{
	vector_each(pair, more)
		*u64_map_at(sums, pair->key) += pair->value;
}

/** The leaf's sibling takes the place of their parent, and its sums. */
static void drop_leaf(struct path_node *leaf)
{
	struct path_node *parent = leaf->parent;

	if (parent) {
		struct path_node *heir = parent->children[parent->children[0] == leaf];

		if (heir->sums.count < parent->sums.count) {
			struct u64_map larger = parent->sums;

			parent->sums = heir->sums;
			heir->sums = larger;
		}
		add_sums(&heir->sums, &parent->sums);
		if ((heir->parent = parent->parent))
			heir->parent->children[heir->parent->children[1] == parent] = heir;
		free_node(parent);
	}
	free_node(leaf);
}

void paths_add(struct paths *paths, uint32_t thread, uint64_t key, uint64_t amount)
{
	struct path_node **leaf = leaf_of(paths, thread);

	*leaf = *leaf ?: new_node(NULL);
	*u64_map_at(&(*leaf)->sums, key) += amount;
}

void paths_hand_over(struct paths *paths, uint32_t cause, uint32_t thread)
{
	if (cause == thread)
		return;
	leaf_of(paths, max_u64(cause, thread));

	struct path_node **leaves = paths->leaves.items, *fork = leaves[cause];

	if (leaves[thread])
		drop_leaf(leaves[thread]);
	leaves[thread] = NULL;
	if (!fork)
		return;
	fork->children[0] = leaves[cause] = new_node(fork);
	fork->children[1] = leaves[thread] = new_node(fork);
}

void paths_sum(const struct paths *paths, uint32_t thread, struct u64_map *sums)
{
	if (thread >= paths->leaves.count)
		return;
	for (const struct path_node *node = paths->leaves.items[thread]; node; node = node->parent)
		add_sums(sums, &node->sums);
}

void paths_fini(struct paths *paths)
{
	vector_each(leaf, &paths->leaves)
		if (*leaf)
			drop_leaf(*leaf);
	vector_fini(&paths->leaves);
}
