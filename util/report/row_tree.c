#include "util/report/row_tree.h"

#include "util/report/chain_keys.h"

enum {
	// With fewer entries than that, an array over all stacks would cost more than it saves.
	MOST_STACKS_PER_ENTRY = 256,
	LOOK_AHEAD = 8,
};

/** The entries of one label part. */
struct group {
	uint32_t label_part;
	struct u32_vector entries;
};

static inline uint64_t group_hash(const struct group *group)
{
	return hash_u64(group->label_part);
}

static inline bool group_equal(const struct group *a, const struct group *b)
{
	return a->label_part == b->label_part;
}

DEFINE_TABLE(group_table, struct group, group_hash, group_equal);

void row_tree_add_chains(struct calltree *chains, uint32_t from, const struct report *report,
			 const uint32_t *entries, size_t count)
{
	AUTO_VECTOR struct u32_vector cursor = { 0 };

	for (size_t i = 0; i < count; i++) {
		cursor.count = 0;
		sites_of_stack(&report->chain_keys->sites, report_entries(report)[entries[i]].stack,
			       report->options.graph.order, report->chain_keys->key_of_site.items,
			       &cursor);
		calltree_append(chains, from, cursor.items, cursor.count, entries[i]);
	}
}

static uint32_t add_frame(struct calltree *chains, uint32_t at, const struct chain_keys *keys,
			  frame_id frame)
{
	const uint32_t *first_site = &keys->sites.first_of_frame.items[frame.n];

	for (uint32_t site = first_site[1]; site-- > first_site[0];)
		at = calltree_step(chains, at, keys->key_of_site.items[site]);
	return at;
}

/**
 * The profile's stacks are a prefix tree already, so each is added once, below its caller.
 * A position below @root is left over from another group.
 */
static void add_stacks(struct calltree *chains, uint32_t root, const struct report *report,
		       const struct u32_vector *entries, uint32_t *position_of_stack)
{
	const struct stack_node *stacks = report->profile->stacks.items;
	const struct entry *selected = report_entries(report);
	AUTO_VECTOR struct u32_vector missing = { 0 };

	position_of_stack[0] = root;
	for (size_t i = 0; i < entries->count; i++) {
		uint32_t stack = selected[entries->items[i]].stack.n;

		if (i + LOOK_AHEAD < entries->count) {
			uint32_t coming = selected[entries->items[i + LOOK_AHEAD]].stack.n;

			__builtin_prefetch(&position_of_stack[coming]);
			__builtin_prefetch(&stacks[coming]);
		}
		for (; position_of_stack[stack] < root; stack = stacks[stack].caller.n)
			vector_push(&missing, stack);

		uint32_t at = position_of_stack[stack];

		while (missing.count) {
			stack = vector_pop(&missing);
			at = add_frame(chains, at, report->chain_keys, stacks[stack].frame);
			position_of_stack[stack] = at;
		}
		calltree_append(chains, at, NULL, 0, entries->items[i]);
	}
}

static void add_entries(struct calltree *chains, const struct report *report,
			const struct report_table *table, const uint32_t *entries, size_t count)
{
	size_t stack_count = report->profile->stacks.count;
	bool by_stacks = report->options.graph.order == ORDER_CALLER &&
			 !report->options.sites.max_stack &&
			 stack_count / MOST_STACKS_PER_ENTRY < count;
	AUTO_FREE uint32_t *position_of_stack =
		by_stacks ? table_new_slots(stack_count, sizeof(*position_of_stack)) : NULL;
	AUTO(group_table_fini) struct group_table groups = { 0 };

	for (size_t i = 0; i < count; i++) {
		uint32_t row = report->row_of_entry.items[entries[i]];
		struct group *group = group_table_upsert(
			&groups,
			&(struct group){ .label_part = table->rows.items[row].label_part });

		vector_push(&group->entries, entries[i]);
	}
	vector_reserve(&chains->ends, count);
	vector_each(group, &groups) {
		uint32_t root = calltree_step(chains, 0, group->label_part);

		vector_push(&chains->splits, root);
		if (position_of_stack)
			add_stacks(chains, root, report, &group->entries, position_of_stack);
		else
			row_tree_add_chains(chains, root, report, group->entries.items,
					    group->entries.count);
		vector_fini(&group->entries);
	}
}

/** Walks the subtree of one label part at a time. */
struct survey {
	struct row_tree *tree;
	const struct report *report;
	const struct report_table *table;
	uint32_t *row_of_part;	// for each frame part: a position in the tree's rows, plus 1
	uint32_t root, label_part;
	size_t next_end;
};

static inline struct tree_row *row_of(struct survey *survey, uint32_t frame_part)
{
	if (!survey->row_of_part[frame_part]) {
		vector_push(&survey->tree->rows,
			    (struct tree_row){ { survey->label_part, frame_part },
					       .share.root = survey->root });
		survey->row_of_part[frame_part] = survey->tree->rows.count;
	}
	return &survey->tree->rows.items[survey->row_of_part[frame_part] - 1];
}

static void survey_keys(struct survey *survey, uint32_t number)
{
	const struct calltree *chains = &survey->tree->chains;
	const struct calltree_node *node = &chains->nodes.items[number];
	const uint32_t *frame_parts = survey->report->chain_keys->frame_part.items;

	if (number + LOOK_AHEAD < chains->nodes.count)
		__builtin_prefetch(&chains->keys.items[node[LOOK_AHEAD].first_key]);
	for (uint32_t at = node->first_key; at < node->first_key + node->length; at++) {
		struct tree_row *row = row_of(survey, frame_parts[chains->keys.items[at]]);

		if (number < row->subtree_end)
			continue;
		row->subtree_end = node->end;
		row->period += node->total.period;
		if (survey->table->graphs)
			vector_push(&row->share.subtrees, (struct subtree){ number, at });
	}
}

static void survey_ends(struct survey *survey, uint32_t node)
{
	const struct calltree_ends *ends = &survey->tree->chains.ends;
	const struct report *report = survey->report;

	for (; survey->next_end < ends->count && ends->items[survey->next_end].at == node;
	     survey->next_end++) {
		const struct calltree_end *end = &ends->items[survey->next_end];
		uint32_t own = report->row_of_entry.items[end->entry];
		struct tree_row *row = row_of(survey, survey->table->rows.items[own].frame_part);

		if (survey->next_end + LOOK_AHEAD < ends->count)
			__builtin_prefetch(&report->row_of_entry.items[end[LOOK_AHEAD].entry]);
		// A sample counts for its own row even if its chain lacks that.
		if (node >= row->subtree_end)
			row->period += report_entries(report)[end->entry].weight.period;
		if (survey->table->graphs)
			vector_push(&row->share.whole, *end);
	}
}

static void survey_label_part(struct survey *survey)
{
	struct row_tree *tree = survey->tree;
	const struct calltree_node *root = &tree->chains.nodes.items[survey->root];
	size_t first_row = tree->rows.count;

	survey->label_part = tree->chains.keys.items[root->first_key];
	survey_ends(survey, survey->root);
	for (uint32_t node = survey->root + 1; node < root->end; node++) {
		survey_keys(survey, node);
		survey_ends(survey, node);
	}
	for (size_t i = first_row; i < tree->rows.count; i++)
		survey->row_of_part[tree->rows.items[i].row.frame_part] = 0;
}

void row_tree_init(struct row_tree *tree, const struct report *report,
		   const struct report_table *table, const uint32_t *entries, size_t count,
		   uint32_t *scratch)
{
	struct survey survey = { tree, report, table, .root = 1 };

	survey.row_of_part = scratch;
	*tree = (struct row_tree){ 0 };
	calltree_init(&tree->chains);
	add_entries(&tree->chains, report, table, entries, count);
	calltree_finish(&tree->chains, report_entries(report));
	for (; survey.root < tree->chains.nodes.count;
	     survey.root = tree->chains.nodes.items[survey.root].end)
		survey_label_part(&survey);
	vector_fini(&tree->chains.ends);
}

void row_tree_fini(struct row_tree *tree)
{
	vector_each(row, &tree->rows) {
		vector_fini(&row->share.subtrees);
		vector_fini(&row->share.whole);
	}
	vector_fini(&tree->rows);
	calltree_fini(&tree->chains);
}
