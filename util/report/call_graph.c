#include "util/report/call_graph.h"

#include <math.h>

enum {
	LOOK_AHEAD = 12
};

/** A chain that counts whole. Marks are ordered by share and node, so a subtree's are a range. */
struct mark {
	uint32_t node;
	struct weight before;  // of all earlier marks
};

/** A subtree that is being walked: either its marked chains, or all the others. */
struct tip {
	uint32_t node, position;
	uint32_t first_mark, end_mark;
	uint32_t key;  // the graph key at its position, once it has been summed
	uint16_t share;
	bool is_of_marks;
	struct weight total;
};

DEFINE_VECTOR(tips, struct tip);

/** The tips that go on with one graph key. */
struct branch_sum {
	uint32_t key;
	size_t tip_count, next_tip;
	struct weight total;
};

/** A node that is still to be walked. Its tips are the top ones of the waiting tips. */
struct pending {
	struct graph_node node;
	uint32_t key;
	size_t tip_count;
};

struct builder {
	struct call_graph *graph;
	const struct graph_sources *sources;
	struct pruning pruning;
	VECTOR(struct mark) marks;
	VECTOR(struct pending) pending;
	struct tips waiting, next;
	VECTOR(struct branch_sum) sums;
	uint32_t *sum_of_key;  // position in the sums, plus 1
};

uint64_t pruning_threshold(struct pruning pruning, uint64_t siblings)
{
	long double share = (long double)(pruning.of_siblings ? siblings : pruning.total) *
			    pruning.percent / 100;

	return (uint64_t)(pruning.of_siblings ? ceill(share) : share);
}

static const struct calltree *tree_of(const struct builder *builder, const struct tip *tip)
{
	return builder->sources->shares[tip->share].tree;
}

/** The first of the marks from @first to @end that is at @node or later. */
static uint32_t find_mark(const struct builder *builder, uint32_t first, uint32_t end,
			  uint32_t node)
{
	while (first < end) {
		uint32_t middle = first + (end - first) / 2;

		if (builder->marks.items[middle].node < node)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}

/** Weighs @tip, whose marks are set, and adds it to the next tips if it has any chains. */
static inline struct weight add_tip(struct builder *builder, struct tip tip,
				    const struct calltree_node *node)
{
	struct weight marked = { 0 };

	if (tip.first_mark != tip.end_mark)
		marked = weight_less(builder->marks.items[tip.end_mark].before,
				     builder->marks.items[tip.first_mark].before);
	tip.total = tip.is_of_marks ? marked : weight_less(node->total, marked);
	if (tip.total.samples || tip.total.period)
		vector_push(&builder->next, tip);
	return tip.total;
}

/** The last of the children from @first to @end whose number is at most @node. */
static const uint32_t *find_child(const uint32_t *first, const uint32_t *end, uint32_t node)
{
	while (end - first > 1) {
		const uint32_t *middle = first + (end - first) / 2;

		if (*middle <= node)
			first = middle;
		else
			end = middle;
	}
	return first;
}

/** Adds the tips below @parent's node to the next ones. Returns the weight that ends with it. */
static struct weight add_children(struct builder *builder, const struct tip *parent)
{
	const struct calltree *tree = tree_of(builder, parent);
	const struct calltree_node *nodes = tree->nodes.items;
	struct weight ended = parent->total;
	struct tip tip = *parent;

	if (nodes[parent->node].end == parent->node + 1)
		return ended;

	const uint32_t *child = tree->children.items + nodes[parent->node].first_child;
	const uint32_t *end = tree->children.items + nodes[parent->node + 1].first_child;

	tip.end_mark = find_mark(builder, parent->first_mark, parent->end_mark, parent->node + 1);
	for (; child != end && !(tip.is_of_marks && tip.end_mark == parent->end_mark); child++) {
		if (tip.is_of_marks)
			child = find_child(child, end, builder->marks.items[tip.end_mark].node);
		tip.node = *child;
		tip.position = nodes[*child].first_key;
		tip.first_mark = tip.end_mark;
		tip.end_mark =
			find_mark(builder, tip.end_mark, parent->end_mark, nodes[*child].end);
		ended = weight_less(ended, add_tip(builder, tip, &nodes[*child]));
	}
	return ended;
}

/** Moves @tips past their key, into the next tips. Returns the weight that ends there. */
static struct weight advance(struct builder *builder, const struct tip *tips, size_t count)
{
	struct weight ended = { 0 };

	builder->next.count = 0;
	for (const struct tip *tip = tips; tip != tips + count; tip++) {
		const struct calltree_node *node = &tree_of(builder, tip)->nodes.items[tip->node];

		if (tips + count - tip > LOOK_AHEAD)
			__builtin_prefetch(&tree_of(builder, tip + LOOK_AHEAD)
						    ->nodes.items[tip[LOOK_AHEAD].node]);
		if (tip->position + 1 < node->first_key + node->length) {
			vector_push(&builder->next, *tip);
			vector_last(&builder->next).position++;
		} else {
			weight_add(&ended, add_children(builder, tip));
		}
	}
	return ended;
}

/** Sums the next tips by key. */
static void sum_branches(struct builder *builder)
{
	vector_each(sum, &builder->sums)
		builder->sum_of_key[sum->key] = 0;
	builder->sums.count = 0;
	// In a loop of their own, these cache misses overlap.
	vector_each(tip, &builder->next)
		tip->key = builder->sources
				   ->graph_keys[tree_of(builder, tip)->keys.items[tip->position]];
	vector_each(tip, &builder->next) {
		uint32_t *position = &builder->sum_of_key[tip->key];

		if (!*position) {
			vector_push(&builder->sums, (struct branch_sum){ .key = tip->key });
			*position = builder->sums.count;
		}
		builder->sums.items[*position - 1].tip_count++;
		weight_add(&builder->sums.items[*position - 1].total, tip->total);
	}
}

static int compare_sums(const void *left, const void *right, UNUSED void *context)
{
	const struct branch_sum *a = left, *b = right;

	return COMPARE(b->total.period, a->total.period)
		       ?: COMPARE(b->total.samples, a->total.samples) ?: COMPARE(a->key, b->key);
}

/** Keeps only the sums that are shown, heaviest first. Returns the weight of them all. */
static struct weight prune_sums(struct builder *builder)
{
	struct weight all = { 0 };
	size_t kept = 0;

	vector_each(sum, &builder->sums) {
		weight_add(&all, sum->total);
		builder->sum_of_key[sum->key] = 0;
	}

	uint64_t threshold = pruning_threshold(builder->pruning, all.period);

	vector_each(sum, &builder->sums)
		if (sum->total.period >= threshold)
			builder->sums.items[kept++] = *sum;
	builder->sums.count = kept;
	vector_sort(&builder->sums, compare_sums, NULL);
	builder->sums.count = min_u64(kept, builder->pruning.most_siblings ?: kept);
	return all;
}

/** Queues the heavy ones among the sums, so that the heaviest is walked first. */
static void queue_branches(struct builder *builder, uint32_t depth)
{
	struct graph_node node = { .depth = depth, .is_last = true };

	node.hidden = node.siblings = prune_sums(builder);
	vector_each(sum, &builder->sums)
		node.hidden = weight_less(node.hidden, sum->total);
	for (size_t i = builder->sums.count; i-- > 0; node.is_last = false) {
		struct branch_sum *sum = &builder->sums.items[i];

		node.total = sum->total;
		builder->sum_of_key[sum->key] = i + 1;
		sum->next_tip = builder->waiting.count;
		builder->waiting.count += sum->tip_count;
		vector_push(&builder->pending, (struct pending){ node, sum->key, sum->tip_count });
	}
	vector_reserve(&builder->waiting, builder->waiting.count);
	vector_each(tip, &builder->next) {
		uint32_t position = builder->sum_of_key[tip->key];

		if (position)
			builder->waiting.items[builder->sums.items[position - 1].next_tip++] = *tip;
	}
}

static void walk_node(struct builder *builder, struct pending pending)
{
	struct call_graph *graph = builder->graph;
	struct graph_node node = pending.node;
	size_t first_tip = builder->waiting.count - pending.tip_count;

	node.first_key = graph->keys.count;
	for (uint32_t key = pending.key;; key = builder->sums.items[0].key) {
		vector_push(&graph->keys, key);
		node.self = advance(builder, builder->waiting.items + first_tip,
				    builder->waiting.count - first_tip);
		builder->waiting.count = first_tip;
		sum_branches(builder);
		if (node.self.samples || builder->sums.count != 1)
			break;
		vector_extend(&builder->waiting, builder->next.items, builder->next.count);
	}
	node.length = graph->keys.count - node.first_key;
	vector_push(&graph->nodes, node);
	queue_branches(builder, node.depth + 1);
}

/** The last mark only holds the weight so far, so the share's first one takes its place. */
static void add_marks(struct builder *builder, const struct graph_share *share)
{
	struct weight sum = vector_last(&builder->marks).before;

	vector_reserve(&builder->marks, builder->marks.count + share->whole.count);
	vector_each(end, &share->whole) {
		if (&vector_last(&share->whole) - end >= LOOK_AHEAD)
			__builtin_prefetch(
				&builder->sources->entries[end[LOOK_AHEAD].entry].weight);
		assert(end == share->whole.items || end[-1].at <= end->at);
		vector_last(&builder->marks).node = end->at;
		weight_add(&sum, builder->sources->entries[end->entry].weight);
		vector_push(&builder->marks, (struct mark){ .before = sum });
	}
}

static void add_roots(struct builder *builder, uint16_t number)
{
	const struct graph_share *share = &builder->sources->shares[number];
	const struct calltree_node *nodes = share->tree->nodes.items;
	uint32_t mark = builder->marks.count - 1, end = mark + share->whole.count;

	add_marks(builder, share);
	add_children(builder, &(struct tip){ share->root, 0, mark, end, .share = number,
					     .is_of_marks = true });
	vector_reserve(&builder->next, builder->next.count + share->subtrees.count);
	vector_each(subtree, &share->subtrees) {
		struct tip tip = { subtree->node, subtree->position, .share = number };

		if (&vector_last(&share->subtrees) - subtree >= LOOK_AHEAD)
			__builtin_prefetch(&nodes[subtree[LOOK_AHEAD].node]);
		assert(subtree == share->subtrees.items || nodes[subtree[-1].node].end <= tip.node);
		while (mark < end && builder->marks.items[mark].node < tip.node)
			mark++;
		tip.first_mark = mark;
		while (mark < end && builder->marks.items[mark].node < nodes[tip.node].end)
			mark++;
		tip.end_mark = mark;
		add_tip(builder, tip, &nodes[tip.node]);
	}
}

void call_graph_build(struct call_graph *graph, const struct graph_sources *sources,
		      struct pruning pruning)
{
	AUTO_FREE uint32_t *sum_of_key = xcalloc(sources->graph_key_count, sizeof(*sum_of_key));
	struct builder builder = { graph, sources, pruning, .sum_of_key = sum_of_key };

	*graph = (struct call_graph){ 0 };
	vector_push(&builder.marks, (struct mark){ 0 });
	for (size_t share = 0; share < sources->share_count; share++)
		add_roots(&builder, share);
	sum_branches(&builder);
	queue_branches(&builder, 0);
	while (builder.pending.count)
		walk_node(&builder, vector_pop(&builder.pending));
	vector_fini(&builder.marks);
	vector_fini(&builder.pending);
	vector_fini(&builder.waiting);
	vector_fini(&builder.next);
	vector_fini(&builder.sums);
}

void call_graph_fini(struct call_graph *graph)
{
	vector_fini(&graph->nodes);
	vector_fini(&graph->keys);
}
