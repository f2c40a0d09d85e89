// The call tree and the pruned graph, held against a plain list of chains.
#include "tests/support/unit.h"
#include "util/report/call_graph.h"

enum {
	ROUNDS = 200,
	MOST_CHAINS = 60,
	MOST_DEPTH = 8,
	KEYS = 4,
	TREES = 2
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

static struct calltree tree_of(const struct chains *chains)
{
	struct entry entries[MOST_CHAINS];
	struct calltree tree;

	calltree_init(&tree);
	for (size_t i = 0; i < chains->count; i++) {
		calltree_append(&tree, 0, chains->items[i].keys, chains->items[i].length, i);
		entries[i].weight = chains->items[i].weight;
	}
	calltree_finish(&tree, entries);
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
	AUTO_FREE uint32_t *depths = calltree_depths(tree);

	assert_weight(tree->nodes.items[0].total, naive_weight(chains, path, 0, true));
	for (uint32_t number = 1; number < tree->nodes.count; number++) {
		const struct calltree_node *node = &tree->nodes.items[number];
		struct weight self = calltree_self(tree, number);
		size_t length = depths[number], children = 0, serial = 0;

		memcpy(path + length, calltree_keys(tree, number), node->length * sizeof(*path));
		assert_weight(node->total, naive_weight(chains, path, length + 1, true));
		length += node->length;
		assert_weight(self, naive_weight(chains, path, length, false));
		assert_weight(node->total, naive_weight(chains, path, length, true));
		calltree_each_child(child, tree, number) {
			assert_true(tree->serials.items[child] > serial);
			serial = tree->serials.items[child];
			children++;
		}
		// Paths are compressed: a node ends only where a chain does, or where chains part.
		assert_true(self.samples || children > 1);
	}
	calltree_fini(tree);
}

static void appending_in_any_order_gives_the_same_tree(void **state)
{
	struct random random = { 1 };

	for (int round = 0; round < ROUNDS; round++) {
		struct chains chains = random_chains(&random);
		struct calltree first = tree_of(&chains);

		shuffle(&chains, &random);

		struct calltree second = tree_of(&chains);

		assert_int_equal(first.nodes.count, second.nodes.count);
		assert_tree_holds(&first, &chains);
		assert_tree_holds(&second, &chains);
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

static bool counts_whole(size_t chain)
{
	return chain % 3 == 0;
}

/** Plants one tree's chains. Those that do not count whole count from the key @wanted on. */
static void share_chains(struct graph_share *share, struct calltree *tree,
			 const struct chains *chains, const struct entry *entries, size_t first,
			 uint32_t wanted)
{
	calltree_init(tree);
	for (size_t i = first; i < chains->count; i += TREES)
		calltree_append(tree, 0, chains->items[i].keys, chains->items[i].length, i);
	calltree_finish(tree, entries);
	*share = (struct graph_share){ .tree = tree };
	vector_each(end, &tree->ends)
		if (counts_whole(end->entry))
			vector_push(&share->whole, *end);
	for (uint32_t number = 1; number < tree->nodes.count;) {
		const struct calltree_node *node = &tree->nodes.items[number];
		uint32_t at = node->first_key, end = at + node->length;

		while (at < end && tree->keys.items[at] != wanted)
			at++;
		if (at < end)
			vector_push(&share->subtrees, (struct subtree){ number, at });
		number = at < end ? node->end : number + 1;
	}
}

static void a_graph_is_the_pruned_sum_of_its_shares(void **state)
{
	const uint32_t graph_keys[KEYS] = { 0, 1, 2, 1 };
	struct random random = { 3 };

	for (int round = 0; round < ROUNDS; round++) {
		struct chains chains = random_chains(&random);
		struct pruning pruning = { .percent = (double)random_below(&random, 8),
					   .total = 20000 };
		uint32_t wanted = random_below(&random, KEYS);
		struct entry entries[MOST_CHAINS];
		struct calltree trees[TREES];
		struct graph_share shares[TREES];
		struct call_graph graph;

		for (size_t i = 0; i < chains.count; i++)
			entries[i].weight = chains.items[i].weight;
		for (size_t i = 0; i < TREES; i++)
			share_chains(&shares[i], &trees[i], &chains, entries, i, wanted);
		call_graph_build(
			&graph, &(struct graph_sources){ shares, TREES, entries, graph_keys, KEYS },
			pruning);
		for (size_t number = 0; number < chains.count; number++) {
			struct chain *chain = &chains.items[number];
			size_t length = 0;

			for (size_t i = 0; i < chain->length; i++)
				if (length || counts_whole(number) || chain->keys[i] == wanted)
					chain->keys[length++] = graph_keys[chain->keys[i]];
			chain->length = length;
		}
		assert_graph_holds(&graph, &chains, (uint64_t)pruning.percent * 200);
		call_graph_fini(&graph);
		for (size_t i = 0; i < TREES; i++) {
			vector_fini(&shares[i].subtrees);
			vector_fini(&shares[i].whole);
			calltree_fini(&trees[i]);
		}
	}
}

static void a_tree_deeper_than_the_c_stack_is_walked(void **state)
{
	const uint32_t depth = 500000, key = 7;
	const struct entry entry = { .weight = { 1, 2 } };
	struct calltree tree;

	calltree_init(&tree);
	for (uint32_t i = 0; i < depth; i++)
		calltree_append(&tree, i, &key, 1, 0);
	calltree_finish(&tree, &entry);
	assert_weight(tree.nodes.items[0].total, (struct weight){ depth, 2 * depth });
	calltree_fini(&tree);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(appending_in_any_order_gives_the_same_tree),
		cmocka_unit_test(a_graph_is_the_pruned_sum_of_its_shares),
		cmocka_unit_test(a_tree_deeper_than_the_c_stack_is_walked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
