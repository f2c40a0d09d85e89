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

static void charge_tree(struct tally *tally, const struct calltree *tree)
{
	const struct line_cost *places = tally->place_of_site.items;
	uint32_t root = tally->place_of_site.count - 1;
	AUTO_FREE uint32_t *times_on_path = xcalloc(places[root].routine, sizeof(*times_on_path));
	AUTO_FREE uint32_t *depths = calltree_depths(tree);
	AUTO_VECTOR struct u32_vector path = { 0 };

	vector_push(&path, root);
	for (uint32_t node = 1; node < tree->nodes.count; node++) {
		struct weight total = tree->nodes.items[node].total,
			      self = calltree_self(tree, node);

		while (path.count > depths[node] + 1)
			times_on_path[places[vector_pop(&path)].routine]--;
		for (uint32_t i = 0; i < tree->nodes.items[node].length; i++) {
			uint32_t site = calltree_keys(tree, node)[i], callee = places[site].routine;
			uint64_t period = times_on_path[callee]++ ? 0 : total.period;

			charge(tally, vector_last(&path), callee,
			       (struct weight){ total.samples, period });
			vector_push(&path, site);
		}
		if (self.samples)
			charge(tally, vector_last(&path), NO_CALLEE, self);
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
		calltree_append(&tree, 0, cursor.items, cursor.count,
				entry - subject->selection.entries.items);
	}
	calltree_finish(&tree, subject->selection.entries.items);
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
	for (; tally.column < costs->events.count; tally.column++)
		charge_event(&tally, subject, costs->events.items[tally.column]);
	vector_extend(&costs->lines, tally.lines.items, tally.lines.count);
	vector_sort(&costs->lines, compare_lines, NULL);
	line_costs_fini(&tally.lines);
	vector_fini(&tally.place_of_site);
}

void callgrind_costs_fini(struct callgrind_costs *costs)
{
	vector_fini(&costs->events);
	vector_fini(&costs->lines);
	vector_fini(&costs->periods);
}
