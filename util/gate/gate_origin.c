#include "util/gate/gate_origin.h"

#include <math.h>

enum {
	MOST_CALLERS = 8,
	MOST_LINES = 3
};

// A line is listed if it has this much of the change.
#define LEAST_LINE_SHARE 0.1
// If this much of the cheaper side's cost has left its lines, they are not the same lines.
#define MOVED_SHARE 0.2

/** Costs by any key, each with the first site that had that key. */
struct tally {
	struct u64_map positions;
	VECTOR(struct heap {
		uint64_t key;
		uint32_t position;
		struct site site;
		double costs[2];
		double rank;
	}) heaps;
};

static void tally_fini(struct tally *tally)
{
	u64_map_fini(&tally->positions);
	vector_fini(&tally->heaps);
}

static void tally_add(struct tally *tally, const struct origin_query *query, uint64_t key,
		      struct site site, const struct entry *entry)
{
	uint32_t position = u64_map_intern(&tally->positions, &(struct u64_pair){ .key = key });
	ptrdiff_t run = evidence_run(query->evidence, entry);
	int side = evidence_side(query->evidence, run);
	double cost = (double)entry->weight.period / query->run_scales[run] /
		      (double)evidence_runs_of(query->evidence, side);

	if (position == tally->heaps.count)
		vector_push(&tally->heaps, (struct heap){ key, position, .site = site });
	tally->heaps.items[position].costs[side] += cost;
	tally->heaps.items[position].rank += side == query->costlier_side ? cost : -cost;
}

static int compare_heaps(const void *left, const void *right, UNUSED void *context)
{
	const struct heap *a = left, *b = right;

	return COMPARE(b->rank, a->rank) ?: COMPARE(a->position, b->position);
}

/** The heap that changed most; an empty one if there is none. */
static struct heap tally_top(struct tally *tally)
{
	vector_sort(&tally->heaps, compare_heaps, NULL);
	return tally->heaps.count ? tally->heaps.items[0]
				  : (struct heap){ .site.level = WHOLE_FRAME };
}

static const char *function_name(const struct profile *profile, frame_id frame)
{
	const struct function *function = frame_function(profile, profile_frame(profile, frame));

	return function ? function->name : "[unknown]";
}

/**
 * Climbs from the function through whichever caller changed most. Whole stacks are too many to
 * rank in a deep program, so it stops once they part: where no caller has half of the change.
 */
static void find_path(struct gate_origin *origin, const struct origin_query *query,
		      struct heap start)
{
	const struct profile *profile = query->evidence->report->profile;
	AUTO_VECTOR struct visits left = { 0 };
	AUTO_VECTOR struct string_vector callers = { 0 };

	vector_each(visit, query->visits)
		if (code_key(profile, visit->site.frame) == start.key)
			vector_push(&left, *visit);
	for (;;) {
		AUTO(tally_fini) struct tally tally = { 0 };
		size_t kept = 0;

		vector_each(visit, &left) {
			frame_id caller = profile_stack(profile, visit->callers).frame;

			if (caller.n)
				tally_add(&tally, query, code_key(profile, caller),
					  (struct site){ caller, WHOLE_FRAME }, visit->entry);
		}
		if (!tally.heaps.count)
			break;

		struct heap top = tally_top(&tally);

		origin->is_path_cut = callers.count == MOST_CALLERS ||
				      top.rank <= (callers.count ? start.rank / 2 : 0);
		if (origin->is_path_cut)
			break;
		vector_push(&callers, function_name(profile, top.site.frame));
		memcpy(origin->path_costs, top.costs, sizeof(top.costs));
		vector_each(visit, &left) {
			struct stack_node node = profile_stack(profile, visit->callers);

			visit->callers = node.caller;
			if (node.frame.n && code_key(profile, node.frame) == top.key)
				left.items[kept++] = *visit;
		}
		left.count = kept;
	}
	if (!callers.count)
		return;
	while (callers.count)
		vector_push(&origin->path, vector_pop(&callers));
	vector_push(&origin->path, origin->symbol);
}

static void find_lines(struct gate_origin *origin, const struct origin_query *query,
		       struct arena *arena)
{
	const struct profile *profile = query->evidence->report->profile;
	int costlier = query->costlier_side;
	AUTO(tally_fini) struct tally tally = { 0 };
	double cheaper_cost = 0, departed = 0, whole = 0;

	vector_each(visit, query->visits) {
		const struct source_line *line = site_line(profile, visit->site);

		// By base name, as the builds may have been made in different folders.
		tally_add(&tally, query,
			  line ? hash_pair(hash_string(base_name(line->file)), line->line) : 0,
			  visit->site, visit->entry);
	}
	vector_each(heap, &tally.heaps) {
		cheaper_cost += heap->costs[!costlier];
		departed += fmax(-heap->rank, 0);
	}
	origin->have_lines_moved = departed > cheaper_cost * MOVED_SHARE;
	vector_each(heap, &tally.heaps) {
		if (origin->have_lines_moved) {
			heap->rank = heap->costs[costlier];
			heap->costs[!costlier] = NAN;
		}
		whole += heap->rank;
	}
	vector_sort(&tally.heaps, compare_heaps, NULL);
	vector_each(heap, &tally.heaps) {
		const struct source_line *line = site_line(profile, heap->site);

		if (origin->lines.count == MOST_LINES ||
		    (heap != tally.heaps.items && heap->rank < whole * LEAST_LINE_SHARE))
			break;
		if (line && line->line)
			vector_push(&origin->lines,
				    (struct part){ arena_printf(arena, "%s:%u",
								base_name(line->file), line->line),
						   { heap->costs[BASE], heap->costs[CANDIDATE] } });
	}
}

void gate_origin_init(struct gate_origin *origin, const struct origin_query *query,
		      struct arena *arena)
{
	const struct profile *profile = query->evidence->report->profile;
	AUTO(tally_fini) struct tally functions = { 0 };

	vector_each(visit, query->visits)
		tally_add(&functions, query, code_key(profile, visit->site.frame), visit->site,
			  visit->entry);

	struct heap top = tally_top(&functions);
	const char *inlined = site_inlined_name(profile, top.site);

	*origin = (struct gate_origin){
		.symbol = function_name(profile, top.site.frame),
		.dso = frame_dso(profile, profile_frame(profile, top.site.frame))->name,
	};
	find_path(origin, query, top);
	find_lines(origin, query, arena);
	if (inlined && origin->path.count)
		vector_push(&origin->path, inlined);
	origin->symbol = inlined ?: origin->symbol;
}

void gate_origin_fini(struct gate_origin *origin)
{
	vector_fini(&origin->path);
	vector_fini(&origin->lines);
}
