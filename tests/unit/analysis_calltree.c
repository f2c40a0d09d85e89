// The call tree and the pruned graph, held against a plain list of chains.
#include "tests/unit/unit.h"
#include "util/analysis/call_graph.h"

enum {
	ROUNDS = 200,
	MOST_CHAINS = 60,
	MOST_DEPTH = 8,
	KEYS = 4
};

struct chain {
	uint32_t keys[MOST_DEPTH];
	size_t length;
	struct weight weight;
};

struct chains {
	struct chain items[MOST_CHAINS];
	size_t count;
};

static struct chains random_chains(struct random *random)
{
	struct chains chains = { .count = random_below(random, MOST_CHAINS + 1) };

	for (struct chain *chain = chains.items; chain < chains.items + chains.count; chain++) {
		chain->length = random_below(random, MOST_DEPTH + 1);
		chain->weight = (struct weight){ 1 + random_below(random, 3),
						 1 + random_below(random, 999) };
		for (size_t i = 0; i < chain->length; i++)
			chain->keys[i] =
				random_below(random, 3) ? i % KEYS : random_below(random, KEYS);
	}
	return chains;
}

static void shuffle(struct chains *chains, struct random *random)
{
	for (size_t i = chains->count; i > 1; i--) {
		size_t other = random_below(random, i);
		struct chain chain = chains->items[other];

		chains->items[other] = chains->items[i - 1];
		chains->items[i - 1] = chain;
	}
}

static struct calltree tree_of(const struct chains *chains, size_t first, size_t end)
{
	struct calltree tree;

	calltree_init(&tree);
	for (size_t i = first; i < end; i++)
		calltree_append(&tree, 0, chains->items[i].keys, chains->items[i].length,
				chains->items[i].weight);
	return tree;
}

/** The weight of the chains that are @path, or with @or_longer that begin with it. */
static struct weight naive_weight(const struct chains *chains, const uint32_t *path, size_t length,
				  bool or_longer)
{
	struct weight sum = { 0 };

	for (const struct chain *chain = chains->items; chain < chains->items + chains->count;
	     chain++)
		if ((chain->length == length || (or_longer && chain->length > length)) &&
		    !memcmp(chain->keys, path, length * sizeof(*path)))
			weight_add(&sum, chain->weight);
	return sum;
}

static void assert_weight(struct weight actual, struct weight expected)
{
	assert_int_equal(actual.samples, expected.samples);
	assert_int_equal(actual.period, expected.period);
}

static void assert_tree_holds(struct calltree *tree, const struct chains *chains)
{
	uint32_t path[MOST_DEPTH] = { 0 };
	size_t length = 0;

	calltree_finish(tree);
	assert_weight(tree->nodes.items[0].total, naive_weight(chains, path, 0, true));
	for (struct calltree_walk walk = { 0 }; calltree_step(tree, &walk);) {
		const struct calltree_node *node = &tree->nodes.items[walk.node];

		if (walk.leaving) {
			length -= node->length;
			continue;
		}
		memcpy(path + length, calltree_keys(tree, walk.node), node->length * sizeof(*path));
		assert_weight(node->total, naive_weight(chains, path, length + 1, true));
		length += node->length;
		assert_weight(node->self, naive_weight(chains, path, length, false));
		assert_weight(node->total, naive_weight(chains, path, length, true));
		// Paths are compressed: a node ends only where a chain does, or where chains part.
		assert_true(node->self.samples ||
			    tree->nodes.items[node->first_child].next_sibling);
	}
	calltree_fini(tree);
}

static void appending_in_any_order_gives_the_same_tree(void **state)
{
	struct random random = { 1 };

	for (int round = 0; round < ROUNDS; round++) {
		struct chains chains = random_chains(&random);
		struct calltree first = tree_of(&chains, 0, chains.count);

		shuffle(&chains, &random);

		struct calltree second = tree_of(&chains, 0, chains.count);

		assert_int_equal(first.nodes.count, second.nodes.count);
		assert_tree_holds(&first, &chains);
		assert_tree_holds(&second, &chains);
	}
}

static void merging_equals_appending_everything(void **state)
{
	struct random random = { 2 };

	for (int round = 0; round < ROUNDS; round++) {
		struct chains chains = random_chains(&random);
		size_t cut = random_below(&random, chains.count + 1);
		struct calltree tree = tree_of(&chains, 0, cut),
				other = tree_of(&chains, cut, chains.count);

		calltree_finish(&other);
		calltree_merge(&tree, &other);
		calltree_fini(&other);
		assert_tree_holds(&tree, &chains);
	}
}

/** Every prefix that is heavy enough is in the graph once, with its weight, and no other is. */
static void assert_graph_holds(const struct call_graph *graph, const struct chains *chains,
			       uint64_t threshold)
{
	uint32_t path[MOST_DEPTH];
	size_t length_at_depth[MOST_DEPTH + 1] = { 0 }, heavy_prefixes = 0;

	vector_each(node, &graph->nodes) {
		size_t length = length_at_depth[node->depth];

		for (size_t i = 0; i < node->length; i++) {
			path[length++] = graph->keys.items[node->first_key + i];
			assert_weight(node->total, naive_weight(chains, path, length, true));
		}
		assert_weight(node->self, naive_weight(chains, path, length, false));
		assert_true(node->total.period >= threshold);
		length_at_depth[node->depth + 1] = length;
	}
	for (struct chains earlier = *chains; earlier.count;) {
		const struct chain *chain = &chains->items[--earlier.count];

		for (size_t length = 1; length <= chain->length; length++)
			heavy_prefixes +=
				!naive_weight(&earlier, chain->keys, length, true).samples &&
				naive_weight(chains, chain->keys, length, true).period >= threshold;
	}
	assert_int_equal(graph->keys.count, heavy_prefixes);
}

static void a_graph_is_the_pruned_sum_of_its_trees(void **state)
{
	const uint32_t graph_keys[KEYS] = { 0, 1, 2, 1 };
	struct random random = { 3 };

	for (int round = 0; round < ROUNDS; round++) {
		struct chains chains = random_chains(&random);
		struct calltree all = tree_of(&chains, 0, chains.count),
				taken = tree_of(&chains, 0, 0);
		struct pruning pruning = { .percent = (double)random_below(&random, 8),
					   .total = 20000 };
		struct tips roots = { 0 };
		struct call_graph graph;

		for (size_t left = random_below(&random, chains.count + 1); chains.count > left;) {
			const struct chain *chain = &chains.items[--chains.count];

			calltree_append(&taken, 0, chain->keys, chain->length,
					weight_negate(chain->weight));
		}
		calltree_finish(&all);
		calltree_finish(&taken);
		tips_add_children(&roots, &all, 0);
		tips_add_children(&roots, &taken, 0);
		call_graph_build(&graph, &roots, graph_keys, KEYS, pruning);
		for (struct chain *chain = chains.items; chain < chains.items + chains.count;
		     chain++)
			for (size_t i = 0; i < chain->length; i++)
				chain->keys[i] = graph_keys[chain->keys[i]];
		assert_graph_holds(&graph, &chains, (uint64_t)pruning.percent * 200);
		call_graph_fini(&graph);
		vector_fini(&roots);
		calltree_fini(&all);
		calltree_fini(&taken);
	}
}

static void a_tree_deeper_than_the_c_stack_is_walked(void **state)
{
	const uint32_t depth = 500000, key = 7;
	struct calltree tree, copy;

	calltree_init(&tree);
	calltree_init(&copy);
	for (uint32_t node = 0, i = 0; i < depth; i++)
		node = calltree_append(&tree, node, &key, 1, (struct weight){ 1, 2 });
	calltree_finish(&tree);
	calltree_merge(&copy, &tree);
	calltree_finish(&copy);
	assert_weight(copy.nodes.items[0].total, (struct weight){ depth, 2 * depth });
	calltree_fini(&tree);
	calltree_fini(&copy);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(appending_in_any_order_gives_the_same_tree),
		cmocka_unit_test(merging_equals_appending_everything),
		cmocka_unit_test(a_graph_is_the_pruned_sum_of_its_trees),
		cmocka_unit_test(a_tree_deeper_than_the_c_stack_is_walked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
