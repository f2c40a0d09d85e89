#include "util/gate/gate_pairs.h"

#include <math.h>

// A fall of the total by this much may mean that the candidate did less work.
#define SUSPECT_FALL 0.2
// More than a busy machine is likely to keep a run waiting for a CPU.
#define LONG_WAIT_NS 1e8
// Standard errors that a row's growth must be in the runs with stacks, to be split among callers.
#define PATH_DEVIATIONS 5

void find_pairs(struct distinct_runs *runs, const struct profile *profile)
{
	size_t count = runs->all.count, of_bench = 0;
	AUTO_FREE struct run_facts *facts = xcalloc(count, sizeof(*facts));
	AUTO_FREE bool *is_met = xcalloc(count, sizeof(*is_met));
	AUTO(u64_map_fini) struct u64_map base_of_pair = { 0 };

	vector_each(entry, &profile->entries) {
		size_t run = entry->event % count;

		if (!is_met[run])
			facts[run] = paired_runs_facts(profile, entry->labels);
		is_met[run] = true;
	}
	for (size_t run = 0; run < count; run++) {
		uint64_t pair = facts[run].values[RUN_PAIR];
		uint64_t base = u64_map_get(&base_of_pair, pair, count);

		if (!facts[run].is_of_bench)
			continue;
		of_bench++;
		if (pair == LABEL_ABSENT)
			vector_push(&runs->for_stacks, run);
		else if (run < runs->base_count)
			*u64_map_at(&base_of_pair, pair) = run;
		// A lone baseline that is given on both sides is no pair.
		else if (base < count &&
			 runs->all.items[base].identity != runs->all.items[run].identity)
			vector_push(&runs->pairs, (struct run_pair){ { base, run },
								     { facts[base], facts[run] } });
	}
	if (runs->pairs.count < 2 || of_bench < count)
		runs->pairs.count = runs->for_stacks.count = 0;
}

void find_path_in_pairs(struct judged_row *row, struct origin_query query, const uint64_t *periods,
			const struct weight *totals, struct arena *arena)
{
	const struct evidence *evidence = query.evidence;
	const struct distinct_runs *runs = evidence->runs;
	double costs[2] = { row->change.before, row->change.after }, seen[2] = { 0 }, samples = 0;
	int costlier = query.costlier_side;

	if (!runs->for_stacks.count)
		return;

	AUTO_FREE double *scales = xcalloc(runs->all.count, sizeof(*scales));
	AUTO(gate_origin_fini) struct gate_origin unwound;

	vector_each(run, &runs->for_stacks) {
		seen[evidence_side(evidence, *run)] +=
			(double)periods[*run] / evidence_divisor(evidence, *run);
		samples += (double)periods[*run] * (double)totals[*run].samples /
			   fmax((double)totals[*run].period, 1);
	}

	// Else noise would choose the caller, so the path is only the costlier side's heaviest.
	bool shows_change = fabs(costs[1] - costs[0]) / (costs[0] + costs[1]) * sqrt(samples) >=
			    PATH_DEVIATIONS;

	for (size_t run = 0; run < runs->all.count; run++)
		scales[run] = INFINITY;
	vector_each(run, &runs->for_stacks) {
		int side = evidence_side(evidence, *run);

		// These runs tell only how the cost that the pairs measured is shared out.
		if (seen[side] && (shows_change || side == costlier))
			scales[*run] = seen[side] / costs[side];
	}
	query.run_scales = scales;
	gate_origin_init(&unwound, &query, arena);
	if (!shows_change)
		unwound.path_costs[!costlier] = NAN;
	if (!unwound.path.count || strcmp(unwound.symbol, row->origin.symbol) != 0)
		return;
	row->origin.path.count = 0;
	vector_extend(&row->origin.path, unwound.path.items, unwound.path.count);
	row->origin.is_path_cut = unwound.is_path_cut;
	memcpy(row->origin.path_costs, unwound.path_costs, sizeof(unwound.path_costs));
}

void doubt_pairs(struct gate *gate, const struct judged_event *event)
{
	const struct judged_row *total = &event->total;

	if (total->outcome == IMPROVED && total->change.change <= -SUSPECT_FALL &&
	    !gate->options->accepts_faster && !gate_obstacle(gate))
		gate_add_caveat(
			gate, BARS_NOTHING, event->name,
			"fell by %.1f%% in total; check that the candidate does the same work.",
			-100 * total->change.change);
	vector_each(row, &event->timings) {
		const struct change *change = &row->change;

		// However noisy the runs are, one that takes half as long again is no pass.
		if (row->outcome == UNCHANGED && change->is_of_whole_run && change->change >= 0.5 &&
		    change->after - change->before >= LONG_WAIT_NS)
			gate_add_caveat(
				gate, BARS_PASS, row->name,
				"rose by %.1f%% of the run, which is too much to pass, though it is not proved; raise --time-limit.",
				100 * change->change);
		if (!change->is_significant && change->is_of_whole_run &&
		    change->high >= gate->options->threshold)
			vector_push(
				&gate->blind_spots,
				arena_printf(
					&gate->arena,
					"time spent waiting (noise could hide %+.0f%% of the run)",
					100 * change->high));
	}
}

bool is_timing_name(const char *name)
{
	for (enum timing timing = 0; timing < TIMINGS; timing++)
		if (!strcmp(name, timing_names[timing]))
			return true;
	return false;
}
