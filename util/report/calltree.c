#include "util/report/calltree.h"

// Until the tree is finished, a node's first_child is the child that was last followed. Chains come
// in roughly the order in which they were sampled, so that guess saves most look-ups of an edge.

void calltree_init(struct calltree *tree)
{
	*tree = (struct calltree){ 0 };
	vector_push(&tree->nodes, (struct calltree_node){ 0 });
}

void calltree_fini(struct calltree *tree)
{
	vector_fini(&tree->nodes);
	vector_fini(&tree->keys);
	calltree_edges_fini(&tree->edges);
}

static struct calltree_edge *edge_at(struct calltree *tree, uint32_t parent, uint32_t key)
{
	return calltree_edges_upsert(&tree->edges, &(struct calltree_edge){ parent, key, 0 });
}

static uint32_t add_node(struct calltree *tree, struct calltree_node node)
{
	if (tree->keys.count > UINT32_MAX)
		alloc_fail();
	vector_push(&tree->nodes, node);
	return tree->nodes.count - 1;
}

/** Moves the first @length keys of @lower into a new node above it, and returns that. */
static uint32_t split(struct calltree *tree, uint32_t lower, uint32_t length)
{
	struct calltree_node old = tree->nodes.items[lower];
	uint32_t upper = add_node(tree, (struct calltree_node){ .first_key = old.first_key,
								.length = length,
								.parent = old.parent,
								.first_child = lower });
	struct calltree_node *node = &tree->nodes.items[lower];

	node->first_key += length;
	node->length -= length;
	node->parent = upper;
	edge_at(tree, old.parent, tree->keys.items[old.first_key])->child = upper;
	edge_at(tree, upper, tree->keys.items[node->first_key])->child = lower;
	return upper;
}

/** The child of @parent that begins as @keys do. If there is none, one is made of all of them. */
static uint32_t child_for(struct calltree *tree, uint32_t parent, const uint32_t *keys,
			  size_t count)
{
	uint32_t guess = tree->nodes.items[parent].first_child;

	if (guess && *calltree_keys(tree, guess) == keys[0])
		return guess;

	struct calltree_edge *edge = edge_at(tree, parent, keys[0]);

	if (!edge->child) {
		struct calltree_node node = { tree->keys.count, count, .parent = parent };

		vector_extend(&tree->keys, keys, count);
		edge->child = add_node(tree, node);
	}
	return edge->child;
}

uint32_t calltree_append(struct calltree *tree, uint32_t from, const uint32_t *keys, size_t count,
			 struct weight weight)
{
	while (count) {
		uint32_t child = child_for(tree, from, keys, count);
		uint32_t length = tree->nodes.items[child].length, shared = 1;
		const uint32_t *own = calltree_keys(tree, child);

		while (shared < length && shared < count && own[shared] == keys[shared])
			shared++;
		if (shared < length)
			child = split(tree, child, shared);
		tree->nodes.items[from].first_child = child;
		from = child;
		keys += shared;
		count -= shared;
	}
	weight_add(&tree->nodes.items[from].self, weight);
	return from;
}

void calltree_finish(struct calltree *tree)
{
	struct calltree_node *nodes = tree->nodes.items;

	calltree_edges_fini(&tree->edges);
	vector_each(node, &tree->nodes) {
		node->first_child = 0;
		node->total = node->self;
	}
	for (uint32_t i = tree->nodes.count - 1; i > 0; i--) {
		nodes[i].next_sibling = nodes[nodes[i].parent].first_child;
		nodes[nodes[i].parent].first_child = i;
	}
	for (struct calltree_walk walk = { 0 }; calltree_step(tree, &walk);)
		if (walk.leaving)
			weight_add(&nodes[nodes[walk.node].parent].total, nodes[walk.node].total);
}
