#include "util/latency/latency.h"

#include <inttypes.h>
#include <stdio.h>

const char *latency_order_name(enum latency_order order)
{
	static const char *const names[] = { "inclusive", "exclusive", "calls", "unpaired",
					     "name" };

	return order < LATENCY_BY_INCLUSIVE ? quantile_name((enum quantile)order)
					    : names[order - LATENCY_BY_INCLUSIVE];
}

static bool is_wanted(const struct latency_options *options, const char *name)
{
	vector_each(pattern, &options->names)
		if (glob_matches(*pattern, name))
			return true;
	return !options->names.count;
}

static void *for_each_measure(struct latency *latency, size_t size)
{
	return arena_alloc(&latency->arena, latency->measures * size);
}

/** Makes a row for each callee, and a path for each path, that the pairing has come upon. */
static void catch_up(struct latency *latency, const struct pairing *pairing)
{
	if (!latency->totals) {
		latency->measures = 1 + pairing->counters.count;
		latency->totals = for_each_measure(latency, sizeof(uint64_t));
	}
	for (size_t i = latency->rows.count; i < pairing->callees.count; i++) {
		struct latency_row row = {
			.is_wanted = is_wanted(latency->options, pairing->callees.items[i].name),
			.costs = for_each_measure(latency, sizeof(*row.costs)),
			.spreads = for_each_measure(latency, sizeof(*row.spreads)),
		};

		vector_push(&latency->rows, row);
	}
	while (latency->paths.count < pairing->paths.count) {
		struct latency_path path = {
			.costs = for_each_measure(latency, sizeof(*path.costs)),
			.outermost = for_each_measure(latency, sizeof(*path.outermost)),
		};

		vector_push(&latency->paths, path);
	}
}

static void add_call(void *context, const struct pairing *pairing, const struct paired_call *call)
{
	struct latency *latency = context;

	catch_up(latency, pairing);

	struct latency_row *row = &latency->rows.items[call->callee];
	struct latency_path *path = &latency->paths.items[call->path];

	latency->calls++;
	row->calls++;
	path->calls++;
	for (size_t i = 0; i < latency->measures; i++) {
		latency->totals[i] += call->exclusive[i];
		row->costs[i].inclusive += call->inclusive_once[i];
		row->costs[i].exclusive += call->exclusive[i];
		histogram_add(&row->spreads[i].histogram, call->inclusive[i]);
		path->costs[i].inclusive += call->inclusive[i];
		path->costs[i].exclusive += call->exclusive[i];
		path->outermost[i] += call->is_recursive ? 0 : call->inclusive[i];
	}
	if (!row->is_wanted)
		return;
	slowest_offer(&latency->slowest, call);
	if (latency->options->observe)
		latency->options->observe(latency->options->observer, pairing, call);
}

static void link_paths(struct latency *latency)
{
	for (size_t i = 1; i < latency->paths.count; i++) {
		struct call_path link = latency->pairing.paths.items[i];
		struct latency_path *path = &latency->paths.items[i];
		const struct latency_path *caller = &latency->paths.items[link.caller];

		path->name = latency->pairing.callees.items[link.callee].name;
		path->id = hash_pair(caller->id, hash_string(path->name));
		path->caller = link.caller ? caller : NULL;
		path->depth = link.caller ? caller->depth + 1 : 0;
	}
}

static void gather_callers(struct latency *latency)
{
	AUTO(u64_map_fini) struct u64_map positions = { 0 };  // among a row's callers, plus 1
	const struct call_path *links = latency->pairing.paths.items;

	for (size_t i = 1; i < latency->paths.count; i++) {
		const struct latency_path *path = &latency->paths.items[i];
		struct latency_row *row = &latency->rows.items[links[i].callee];
		uint64_t calling = path->caller ? links[links[i].caller].callee + 1 : 0;
		uint64_t *position = u64_map_at(&positions, calling << 32 | links[i].callee);

		if (!path->calls)
			continue;
		if (!*position) {
			struct latency_caller first = {
				.name = path->caller ? path->caller->name : NULL,
				.inclusive = for_each_measure(latency, sizeof(uint64_t)),
			};

			vector_push(&row->callers, first);
			*position = row->callers.count;
		}

		struct latency_caller *caller = &row->callers.items[*position - 1];

		caller->calls += path->calls;
		for (size_t measure = 0; measure < latency->measures; measure++)
			caller->inclusive[measure] += path->outermost[measure];
	}
}

static int compare_callers(const void *left, const void *right, UNUSED void *context)
{
	const struct latency_caller *a = left, *b = right;

	return COMPARE(b->inclusive[0], a->inclusive[0]) ?: strcmp(a->name ?: "", b->name ?: "");
}

static uint64_t weight_of(const struct latency_row *row, enum latency_order order)
{
	switch (order) {
	case LATENCY_BY_INCLUSIVE:
		return row->costs->inclusive;
	case LATENCY_BY_EXCLUSIVE:
		return row->costs->exclusive;
	case LATENCY_BY_CALLS:
		return row->calls;
	case LATENCY_BY_UNPAIRED:
		return row->callee.unpaired_entries + row->callee.unpaired_exits;
	case LATENCY_BY_NAME:
		return 0;
	default:
		return row->spreads->quantiles[order];
	}
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct latency_row *a = *(const struct latency_row *const *)left;
	const struct latency_row *b = *(const struct latency_row *const *)right;
	const enum latency_order *order = context;

	return COMPARE(weight_of(b, *order), weight_of(a, *order))
		       ?: strcmp(a->callee.name, b->callee.name) ?: COMPARE(a, b);
}

static void list_rows(struct latency *latency)
{
	for (size_t i = 0; i < latency->rows.count; i++) {
		struct latency_row *row = &latency->rows.items[i];

		row->callee = latency->pairing.callees.items[i];
		if (!row->is_wanted || !(row->calls || weight_of(row, LATENCY_BY_UNPAIRED)))
			continue;
		for (size_t measure = 0; measure < latency->measures; measure++)
			histogram_quantiles(&row->spreads[measure].histogram,
					    row->spreads[measure].quantiles);
		vector_sort(&row->callers, compare_callers, NULL);
		vector_push(&latency->shown, row);
	}
	vector_sort(&latency->shown, compare_rows, &latency->options->order);
}

static struct error *check_pattern(const struct latency *latency, const char *pattern)
{
	vector_each(row, &latency->shown)
		if (glob_matches(pattern, (*row)->callee.name))
			return NULL;
	return error_new("no call of '%s' was found; give a whole name, or a pattern like 'read*'",
			 pattern);
}

struct node {
	bool is_within_wanted, is_shown;
	uint64_t within_ns;  // what its calls or, if that is more, the calls within them took
	uint32_t first_child, next_sibling;  // 0 for none
};

struct forest {
	const struct latency *latency;
	struct node *nodes;  // one for each path
};

/** A caller's number is below its callees', so one pass goes down the tree and one goes up. */
static void mark(const struct forest *forest)
{
	const struct latency *latency = forest->latency;
	const struct call_path *links = latency->pairing.paths.items;
	struct node *nodes = forest->nodes;

	for (size_t i = 1; i < latency->paths.count; i++)
		nodes[i].is_within_wanted = nodes[links[i].caller].is_within_wanted ||
					    latency->rows.items[links[i].callee].is_wanted;
	for (size_t i = latency->paths.count; i-- > 1;) {
		const struct latency_path *path = &latency->paths.items[i];

		assert(links[i].caller < i);
		nodes[i].is_shown |= nodes[i].is_within_wanted && path->calls;
		nodes[i].within_ns = max_u64(nodes[i].within_ns, path->costs->inclusive);
		nodes[links[i].caller].is_shown |= nodes[i].is_shown;
		nodes[links[i].caller].within_ns += nodes[i].within_ns;
	}
}

static int compare_paths(const void *left, const void *right, void *context)
{
	const struct forest *forest = context;
	const struct latency_path *paths = forest->latency->paths.items;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return COMPARE(forest->nodes[b].within_ns, forest->nodes[a].within_ns)
		       ?: strcmp(paths[a].name, paths[b].name) ?: COMPARE(a, b);
}

static void link_children(const struct forest *forest)
{
	AUTO_VECTOR struct u32_vector shown = { 0 };

	for (uint32_t i = 1; i < forest->latency->paths.count; i++)
		if (forest->nodes[i].is_shown)
			vector_push(&shown, i);
	vector_sort(&shown, compare_paths, forest);
	while (shown.count) {
		uint32_t path = vector_pop(&shown);
		struct node *caller =
			&forest->nodes[forest->latency->pairing.paths.items[path].caller];

		forest->nodes[path].next_sibling = caller->first_child;
		caller->first_child = path;
	}
}

/**
 * Fills in @latency's tree, heaviest first at each level, with the paths that lead to or pass
 * through a completed call of a wanted function.
 */
static void latency_tree_list(struct latency *latency)
{
	AUTO_FREE struct node *nodes = xcalloc(latency->paths.count + 1, sizeof(*nodes));
	struct forest forest = { latency, nodes };

	mark(&forest);
	link_children(&forest);
	for (uint32_t path = nodes[0].first_child; path;) {
		vector_push(&latency->tree, &latency->paths.items[path]);
		if (nodes[path].first_child) {
			path = nodes[path].first_child;
			continue;
		}
		while (path && !nodes[path].next_sibling)
			path = latency->pairing.paths.items[path].caller;
		path = nodes[path].next_sibling;
	}
}

struct error *latency_measure(struct latency *latency, const struct answer *answer,
			      const struct pairing_options *pairing,
			      const struct latency_options *options)
{
	latency->options = options;
	latency->slowest.limit = options->slowest;

	struct error *error = pairing_run(&latency->pairing, answer, pairing, add_call, latency);

	if (error)
		return error;
	catch_up(latency, &latency->pairing);
	link_paths(latency);
	gather_callers(latency);
	list_rows(latency);
	vector_each(pattern, &options->names)
		error = error ?: check_pattern(latency, *pattern);
	latency->shown.count = min_u64(latency->shown.count, options->row_limit);
	if (options->wants_tree)
		latency_tree_list(latency);
	slowest_finish(&latency->slowest, &answer->replay);
	return error;
}

void latency_fini(struct latency *latency)
{
	vector_each(row, &latency->rows) {
		for (size_t measure = 0; measure < latency->measures; measure++)
			histogram_fini(&row->spreads[measure].histogram);
		vector_fini(&row->callers);
	}
	vector_fini(&latency->rows);
	vector_fini(&latency->paths);
	vector_fini(&latency->shown);
	vector_fini(&latency->tree);
	slowest_fini(&latency->slowest);
	pairing_fini(&latency->pairing);
	arena_fini(&latency->arena);
}

struct latency_path_id latency_path_id(const struct latency_path *path)
{
	struct latency_path_id id;

	snprintf(id.hex, sizeof(id.hex), "%016" PRIx64, path->id);
	return id;
}

struct string_vector latency_path_names(const struct latency_path *path)
{
	struct string_vector names = { 0 };

	vector_resize(&names, (size_t)path->depth + 1);
	for (; path; path = path->caller)
		names.items[path->depth] = path->name;
	return names;
}
