/**
 * A search asks only which names a stack has, and not how often or in which order. So each stack is
 * reduced to its sorted set of names, and a prefix tree of those is far smaller than the call tree.
 */
#include "ui/flamegraph/flamegraph_index.h"

#include <inttypes.h>

#include "ui/write/svg.h"
#include "util/report/calltree.h"

struct index {
	const struct subject *subject;
	bool is_chart;
	struct interner names;	     // of what is shown, so that the filters leave nothing behind
	uint32_t *of_routine;	     // plus 1
	struct u32_vector last_set;  // for each name, the number of the last set that had it
	uint32_t set_count;
};

static void index_fini(struct index *index)
{
	interner_fini(&index->names);
	free(index->of_routine);
	vector_fini(&index->last_set);
}

static void add_to_set(struct index *index, struct u32_vector *set, uint32_t name)
{
	if (name >= index->last_set.count)
		vector_resize(&index->last_set, name + 1);
	if (index->last_set.items[name] != index->set_count)
		vector_push(set, name);
	index->last_set.items[name] = index->set_count;
}

static void add_thread(struct index *index, struct u32_vector *set, const struct entry *entry)
{
	const struct profile *profile = &index->subject->profile;
	uint64_t comm = profile_label(profile, entry->labels, profile_find_label(profile, "comm"));
	AUTO_FREE char *thread = index->is_chart ? flame_thread_name(profile, entry) : NULL;

	if (thread || comm != LABEL_ABSENT)
		add_to_set(index, set,
			   interner_add_string(
				   &index->names,
				   thread ?: (const char *)interner_get(&profile->strings, comm)));
}

static int compare_names(const void *left, const void *right, UNUSED void *context)
{
	return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void gather(struct index *index, uint32_t event, struct calltree *tree)
{
	const struct subject *subject = index->subject;
	AUTO_VECTOR struct u32_vector stack = { 0 }, set = { 0 };

	vector_each(entry, &subject->selection.entries) {
		if (entry->event != event)
			continue;
		stack.count = set.count = 0;
		index->set_count++;
		add_thread(index, &set, entry);
		routines_of_entry(&subject->routines, entry, ORDER_CALLER, &stack);
		vector_each(routine, &stack) {
			uint32_t *name = &index->of_routine[*routine];

			*name = *name
					?: 1 + interner_add_string(
						       &index->names,
						       subject->routines.all.items[*routine].name);
			add_to_set(index, &set, *name - 1);
		}
		vector_sort(&set, compare_names, NULL);
		calltree_append(tree, 0, set.items, set.count,
				entry - subject->selection.entries.items);
	}
	calltree_finish(tree, subject->selection.entries.items);
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/**
 * A line for each node, depth first: how many nodes are below it, its period in units, and its
 * names, each but the first as the step from the one before.
 */
static void add_stacks(struct text *svg, struct index *index, uint32_t event)
{
	AUTO(calltree_fini) struct calltree tree;
	uint64_t unit = 0;

	calltree_init(&tree);
	gather(index, event, &tree);
	vector_each(node, &tree.nodes)
		unit = common_divisor(node->total.period, unit);
	text_printf(svg, "<metadata class=\"stacks\" data-unit=\"%" PRIu64 "\">", unit);
	for (uint32_t i = 1; i < tree.nodes.count; i++) {
		const struct calltree_node *node = &tree.nodes.items[i];
		const uint32_t *names = calltree_keys(&tree, i);

		text_printf(svg, "%u %" PRIu64, node->end - i - 1,
			    node->total.period / max_u64(unit, 1));
		for (uint32_t j = 0; j < node->length; j++)
			text_printf(svg, " %u", names[j] - (j ? names[j - 1] : 0));
		text_add_char(svg, '\n');
	}
	text_add(svg, "</metadata>\n");
}

void flame_add_index(struct text *svg, const struct flame_layout *layout, bool is_chart)
{
	AUTO(index_fini) struct index index = { layout->subject, .is_chart = is_chart };

	index.of_routine = xcalloc(layout->subject->routines.all.count, sizeof(*index.of_routine));
	add_stacks(svg, &index, layout->event);
	if (layout->subject->base_title)
		add_stacks(svg, &index, subject_base_event(layout->event));
	text_add(svg, "<metadata id=\"names\">");
	for (uint32_t i = 0; i < interner_count(&index.names); i++) {
		svg_add_text(svg, interner_get(&index.names, i));
		text_add_char(svg, '\n');
	}
	text_add(svg, "</metadata>\n");
}
