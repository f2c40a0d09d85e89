#include "util/analysis/call_graph.h"

#include <math.h>

/** The tips that go on with one graph key. */
struct branch_sum {
	uint32_t key;
	size_t tip_count, next_tip;
	struct weight total;
	bool is_shown;
};

/** A node that is still to be walked. Its tips are the top ones of the waiting tips. */
struct pending {
	struct graph_node node;
	uint32_t key;
	size_t tip_count;
};

struct builder {
	struct call_graph *graph;
	const uint32_t *graph_keys;
	struct pruning pruning;
	VECTOR(struct pending) pending;
	struct tips waiting, current, next;
	VECTOR(struct branch_sum) sums;
	uint32_t *sum_of_key;  // position in the sums, plus 1
};

void tips_add_children(struct tips *tips, const struct calltree *tree, uint32_t node)
{
	for (uint32_t child = tree->nodes.items[node].first_child; child;
	     child = tree->nodes.items[child].next_sibling)
		vector_push(tips, (struct tip){ tree, child, 0 });
}

uint64_t pruning_threshold(struct pruning pruning, uint64_t siblings)
{
	long double share = (long double)(pruning.of_siblings ? siblings : pruning.total) *
			    pruning.percent / 100;

	return (uint64_t)(pruning.of_siblings ? ceill(share) : share);
}

static uint32_t key_at(const struct builder *builder, const struct tip *tip)
{
	return builder->graph_keys[calltree_keys(tip->tree, tip->node)[tip->position]];
}

static int compare_sums(const void *left, const void *right, UNUSED void *context)
{
	const struct branch_sum *a = left, *b = right;

	// A branch whose chains were all taken away again has no samples, and goes last.
	return COMPARE(b->total.period, a->total.period)
		       ?: COMPARE(b->total.samples, a->total.samples) ?: COMPARE(a->key, b->key);
}

/** Sums the next tips by key, heaviest first, and returns how many sums have any samples. */
static size_t sum_branches(struct builder *builder)
{
	size_t live = 0;

	vector_each(sum, &builder->sums)
		builder->sum_of_key[sum->key] = 0;
	builder->sums.count = 0;
	vector_each(tip, &builder->next) {
		uint32_t key = key_at(builder, tip), *position = &builder->sum_of_key[key];

		if (!*position) {
			vector_push(&builder->sums, (struct branch_sum){ .key = key });
			*position = builder->sums.count;
		}
		builder->sums.items[*position - 1].tip_count++;
		weight_add(&builder->sums.items[*position - 1].total,
			   tip->tree->nodes.items[tip->node].total);
	}
	vector_sort(&builder->sums, compare_sums, NULL);
	for (size_t i = 0; i < builder->sums.count; i++) {
		builder->sum_of_key[builder->sums.items[i].key] = i + 1;
		live += builder->sums.items[i].total.samples != 0;
	}
	return live;
}

/** Queues the heavy ones among the first @live sums, so that the heaviest is walked first. */
static void queue_branches(struct builder *builder, size_t live, uint32_t depth)
{
	struct branch_sum *sums = builder->sums.items;
	struct graph_node node = { .depth = depth, .is_last = true };
	size_t shown = 0, limit = min_u64(live, builder->pruning.most_siblings ?: live);

	for (size_t i = 0; i < live; i++)
		weight_add(&node.siblings, sums[i].total);

	uint64_t threshold = pruning_threshold(builder->pruning, node.siblings.period);

	while (shown < limit && sums[shown].total.period >= threshold)
		shown++;
	for (size_t i = shown; i < live; i++)
		weight_add(&node.hidden, sums[i].total);
	for (size_t i = shown; i-- > 0; node.is_last = false) {
		node.total = sums[i].total;
		sums[i].is_shown = true;
		sums[i].next_tip = builder->waiting.count;
		builder->waiting.count += sums[i].tip_count;
		vector_push(&builder->pending,
			    (struct pending){ node, sums[i].key, sums[i].tip_count });
	}
	vector_reserve(&builder->waiting, builder->waiting.count);
	vector_each(tip, &builder->next) {
		struct branch_sum *sum = &sums[builder->sum_of_key[key_at(builder, tip)] - 1];

		if (sum->is_shown)
			builder->waiting.items[sum->next_tip++] = *tip;
	}
}

/** Moves the current tips past their key, into the next tips. Returns the weight that ends there.
 */
static struct weight advance(struct builder *builder)
{
	struct weight ended = { 0 };

	builder->next.count = 0;
	vector_each(tip, &builder->current) {
		const struct calltree_node *node = &tip->tree->nodes.items[tip->node];

		if (tip->position + 1 < node->length) {
			vector_push(&builder->next,
				    (struct tip){ tip->tree, tip->node, tip->position + 1 });
		} else {
			weight_add(&ended, node->self);
			tips_add_children(&builder->next, tip->tree, tip->node);
		}
	}
	return ended;
}

static void walk_node(struct builder *builder, struct pending pending)
{
	struct call_graph *graph = builder->graph;
	struct graph_node node = pending.node;
	size_t live;

	builder->waiting.count -= pending.tip_count;
	builder->current.count = 0;
	vector_extend(&builder->current, builder->waiting.items + builder->waiting.count,
		      pending.tip_count);
	node.first_key = graph->keys.count;
	for (uint32_t key = pending.key;;) {
		vector_push(&graph->keys, key);
		node.self = advance(builder);
		live = sum_branches(builder);
		if (node.self.samples || live != 1)
			break;
		key = builder->sums.items[0].key;
		builder->current.count = 0;
		vector_each(tip, &builder->next)
			if (builder->sums.count == 1 || key_at(builder, tip) == key)
				vector_push(&builder->current, *tip);
	}
	node.length = graph->keys.count - node.first_key;
	vector_push(&graph->nodes, node);
	queue_branches(builder, live, node.depth + 1);
}

void call_graph_build(struct call_graph *graph, const struct tips *roots,
		      const uint32_t *graph_keys, size_t graph_key_count, struct pruning pruning)
{
	AUTO_FREE uint32_t *sum_of_key = xcalloc(graph_key_count, sizeof(*sum_of_key));
	struct builder builder = { graph, graph_keys, pruning, .sum_of_key = sum_of_key };

	*graph = (struct call_graph){ 0 };
	vector_extend(&builder.next, roots->items, roots->count);
	queue_branches(&builder, sum_branches(&builder), 0);
	while (builder.pending.count)
		walk_node(&builder, vector_pop(&builder.pending));
	vector_fini(&builder.pending);
	vector_fini(&builder.waiting);
	vector_fini(&builder.current);
	vector_fini(&builder.next);
	vector_fini(&builder.sums);
}

void call_graph_fini(struct call_graph *graph)
{
	vector_fini(&graph->nodes);
	vector_fini(&graph->keys);
}
