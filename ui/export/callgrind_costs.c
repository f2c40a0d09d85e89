#include "ui/export/callgrind_costs.h"

#include "util/report/calltree.h"

static uint64_t line_cost_hash(const struct line_cost *cost)
{
	return hash_pair((uint64_t)cost->routine << 32 | cost->callee,
			 (uintptr_t)cost->file + cost->line);
}

static bool line_cost_equal(const struct line_cost *a, const struct line_cost *b)
{
	return a->routine == b->routine && a->callee == b->callee && a->file == b->file &&
	       a->line == b->line;
}

DEFINE_TABLE(line_costs, struct line_cost, line_cost_hash, line_cost_equal);

struct tally {
	struct callgrind_costs *costs;
	struct line_costs lines;
	VECTOR(struct line_cost) place_of_site;	 // and, last, that of the root
	struct u32_vector depth_of_routine;	 // how often it is on the path from the root
	size_t column;				 // of the event being counted
};

static void find_places(struct tally *tally, const struct subject *subject)
{
	const struct routines *routines = &subject->routines;

	for (size_t site = 0; site < routines->of_site.count; site++) {
		uint32_t routine = routines->of_site.items[site];
		const struct source_line *line =
			site_line(&subject->profile, routines->sites.all.items[site]);

		vector_push(&tally->place_of_site,
			    (struct line_cost){
				    .routine = routine,
				    .file = line ? line->file : routines->all.items[routine].file,
				    .line = line ? line->line : 0,
			    });
	}
	vector_push(&tally->place_of_site, (struct line_cost){ .routine = routines->all.count });
}

static void charge(struct tally *tally, uint32_t site, uint32_t callee, struct weight weight)
{
	struct callgrind_costs *costs = tally->costs;
	struct line_cost key = tally->place_of_site.items[site];

	key.callee = callee;
	key.row = tally->lines.count;

	struct line_cost *cost = line_costs_upsert(&tally->lines, &key);

	vector_resize(&costs->periods, tally->lines.count * costs->events.count);
	costs->periods.items[cost->row * costs->events.count + tally->column] += weight.period;
	cost->samples += weight.samples;
}

static uint32_t last_site(const struct tally *tally, const struct calltree *tree, uint32_t node)
{
	return node ? calltree_keys(tree, node)[tree->nodes.items[node].length - 1]
		    : tally->place_of_site.count - 1;
}

static void charge_tree(struct tally *tally, const struct calltree *tree)
{
	for (struct calltree_walk walk = { 0 }; calltree_step(tree, &walk);) {
		const struct calltree_node *node = &tree->nodes.items[walk.node];
		const uint32_t *sites = calltree_keys(tree, walk.node);
		uint32_t caller = last_site(tally, tree, node->parent);

		for (uint32_t i = 0; i < node->length; caller = sites[i++]) {
			uint32_t callee = tally->place_of_site.items[sites[i]].routine;
			uint32_t *depth = &tally->depth_of_routine.items[callee];
			struct weight weight = { node->total.samples,
						 *depth ? 0 : node->total.period };

			*depth += walk.leaving ? -1 : 1;
			if (!walk.leaving)
				charge(tally, caller, callee, weight);
		}
		if (!walk.leaving && node->self.samples)
			charge(tally, caller, NO_CALLEE, node->self);
	}
}

static void charge_event(struct tally *tally, const struct subject *subject, uint32_t event)
{
	AUTO(calltree_fini) struct calltree tree;
	AUTO_VECTOR struct u32_vector cursor = { 0 };

	calltree_init(&tree);
	vector_each(entry, &subject->selection.entries) {
		if (entry->event != event)
			continue;
		cursor.count = 0;
		sites_of_entry(&subject->routines.sites, entry, ORDER_CALLER, NULL, &cursor);
		calltree_append(&tree, 0, cursor.items, cursor.count, entry->weight);
	}
	calltree_finish(&tree);
	charge_tree(tally, &tree);
}

static int compare_lines(const void *left, const void *right, UNUSED void *context)
{
	const struct line_cost *a = left, *b = right;

	return COMPARE(a->routine, b->routine)
		       ?: strcmp(a->file ?: "", b->file ?: "")
		       ?: COMPARE(a->line, b->line)
		       ?: COMPARE(a->callee, b->callee);
}

void callgrind_costs_init(struct callgrind_costs *costs, const struct subject *subject)
{
	struct tally tally = { .costs = costs };

	*costs = (struct callgrind_costs){ 0 };
	for (uint32_t event = 0; event < subject->profile.events.count; event++)
		if (subject_shows_event(subject, event))
			vector_push(&costs->events, event);
	find_places(&tally, subject);
	vector_resize(&tally.depth_of_routine, subject->routines.all.count);
	for (; tally.column < costs->events.count; tally.column++)
		charge_event(&tally, subject, costs->events.items[tally.column]);
	vector_extend(&costs->lines, tally.lines.items, tally.lines.count);
	vector_sort(&costs->lines, compare_lines, NULL);
	line_costs_fini(&tally.lines);
	vector_fini(&tally.place_of_site);
	vector_fini(&tally.depth_of_routine);
}

void callgrind_costs_fini(struct callgrind_costs *costs)
{
	vector_fini(&costs->events);
	vector_fini(&costs->lines);
	vector_fini(&costs->periods);
}
