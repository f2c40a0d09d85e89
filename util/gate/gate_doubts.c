#include "util/gate/gate_doubts.h"

#include <math.h>

#include "util/perfdata/event_names.h"

// Of a run's samples: a loss that is worth a word, and one that could hide a regression.
#define LIGHT_LOSS 0.01
#define HEAVY_LOSS 0.05

// However noisy the runs are, a total is not passed beyond these.
#define MOST_TOTAL_GROWTH 0.5
#define MOST_TOTAL_FALL 0.5

#define add_blind_spot(gate, ...) \
	vector_push(&(gate)->blind_spots, arena_printf(&(gate)->arena, __VA_ARGS__))

/** The warnings that mean that samples are missing, and their share is how many. */
static const struct loss {
	const char *code, *predicate;
	const char *cure;  // NULL where the share is not known
} losses[] = {
	{ "incomplete", "is incomplete, so only a part of a run could be compared", NULL },
	{ "damaged-samples", "has damaged samples, so only a part of a run could be compared",
	  NULL },
	{ "lost-samples", "lost", "record with a larger buffer (-m 16M) or a lower rate (-F)" },
	{ "throttled", "was throttled, and so lost", "record with a lower rate (-F)" },
	{ "orphan-samples", "is damaged, and so lost", "record it again" },
	{ "wall-unknown", "has gaps in its wall time, and so lost",
	  "record with a larger buffer (-m 16M)" },
	{ "off-cpu-left-out", "has gaps in its off-CPU time, and so lost",
	  "record with a larger buffer (-m 16M)" },
};

static bool has_code(const struct warning *warning, const char *code)
{
	return starts_with(warning->kind, code) && strcspn(warning->kind, "/") == strlen(code);
}

/** A loss on either side voids a failure too: the baseline's makes the candidate look slower. */
static void doubt_loss(struct gate *gate, const struct warning *warning, const struct loss *loss)
{
	const char *input = warning->input ?: "an input";

	if (!loss->cure)
		gate_add_caveat(gate, BARS_VERDICT, input, "%s; record it again.", loss->predicate);
	else if (warning->share >= LIGHT_LOSS)
		gate_add_caveat(gate, warning->share >= HEAVY_LOSS ? BARS_VERDICT : BARS_NOTHING,
				input,
				"%s %.0f%% of its samples, which may hide or fake a change; %s.",
				loss->predicate, 100 * warning->share,
				strstr(warning->cure ?: "", " -m ") ? warning->cure : loss->cure);
}

/** Whether @warning is about names that the verdict would rest on. */
static bool bears_on_rows(const struct gate *gate, const struct warning *warning)
{
	bool are_used = false;

	vector_each(key, &gate->keys)
		are_used |= sort_key_find(*key) && (sort_key_find(*key)->needs_symbols ||
						    sort_key_find(*key)->needs_lines);
	vector_each(glob, &gate->options->ignored)
		are_used &= !warning->subjects[0] || !glob_matches(*glob, warning->subjects[0]);
	return are_used && warning->share >= HEAVY_LOSS;
}

/** Code without names is one row, in which one function's gain can hide another's regression. */
static void doubt_names(struct gate *gate, const struct warning *warning)
{
	if (!bears_on_rows(gate, warning))
		return;
	if (has_code(warning, "missing-binary") || has_code(warning, "no-jit-symbols") ||
	    has_code(warning, "no-kernel-symbols"))
		add_blind_spot(gate, "the functions of %s%s, which have no names",
			       warning->subjects[0] ?: "some code",
			       warning->subjects[1] ? " and others" : "");
	if (has_code(warning, "changed-binary") || has_code(warning, "other-build") ||
	    has_code(warning, "doubtful-jit-symbols"))
		gate_add_caveat(
			gate, BARS_VERDICT, warning->input ?: "an input",
			"has %.0f%% of its samples in code whose file may have changed since; store a baseline before rebuilding.",
			100 * warning->share);
}

void doubt_inputs(struct gate *gate, const struct diagnostics *diagnostics)
{
	vector_each(warning, &diagnostics->warnings) {
		for (size_t i = 0; i < ARRAY_LEN(losses); i++)
			if (has_code(warning, losses[i].code))
				doubt_loss(gate, warning, &losses[i]);
		doubt_names(gate, warning);
		if (has_code(warning, "uncompared-event"))
			gate_add_caveat(
				gate, BARS_PASS, warning->subjects[0],
				"is not in every run, so it was not judged; record the same events on both sides, or choose one with --event.");
	}
}

/**
 * A crash looks like a great speed-up: of the candidate as a whole, or of one of its runs. It is
 * looked for in all the code, as a filter may leave only some that did get faster.
 */
static void doubt_fall(struct gate *gate, const struct judged_event *event,
		       const struct evidence *evidence)
{
	const struct run *runs = evidence->runs->all.items;
	size_t count = evidence->runs->all.count, shortest[2] = { 0, count - 1 };
	AUTO_FREE double *costs = xcalloc(count, sizeof(*costs));
	double means[2] = { 0 }, kept = 1 - MOST_TOTAL_FALL;

	vector_each(entry, &evidence->whole->entries) {
		ptrdiff_t run = evidence_run(evidence, entry);

		if (run != NO_RUN)
			costs[run] += (double)entry->weight.period / (double)runs[run].size;
	}
	for (size_t run = 0; run < count; run++) {
		int side = evidence_side(evidence, run);

		means[side] += costs[run] / (double)evidence_runs_of(evidence, side);
		shortest[side] = costs[run] < costs[shortest[side]] ? run : shortest[side];
	}
	if (event->total.change.change <= -MOST_TOTAL_FALL &&
	    means[CANDIDATE] <= means[BASE] * kept)
		gate_add_caveat(
			gate, BARS_VERDICT, event->name,
			"fell by %.1f%% in total, as it would if the candidate crashed or did less work; if it is that much faster, give --accept-faster.",
			-100 * event->total.change.change);
	else if (costs[shortest[CANDIDATE]] <= costs[shortest[BASE]] * kept &&
		 costs[shortest[CANDIDATE]] < means[CANDIDATE] * (1 + kept) / 2)
		gate_add_caveat(
			gate, BARS_PASS, runs[shortest[CANDIDATE]].name,
			"has a run that took half of the baseline's shortest or less, as it would if it crashed; record it again, or give --accept-faster.");
}

static void doubt_total(struct gate *gate, const struct judged_event *event,
			const struct evidence *evidence, const char *name)
{
	const struct change *total = &event->total.change;
	double threshold = gate->options->threshold;

	if (gate_ignores_total(gate->options)) {
		add_blind_spot(gate, "%s (%+.1f%%, ignored)", name, 100 * total->change);
		return;
	}
	if (!gate->options->accepts_faster)
		doubt_fall(gate, event, evidence);
	if (event->total.outcome == REGRESSED)
		return;
	if (total->change >= MOST_TOTAL_GROWTH)
		gate_add_caveat(
			gate, BARS_PASS, event->name,
			"rose by %.1f%% in total, which is too much to pass, %s.",
			100 * total->change,
			total->is_tested && total->is_significant ? "whatever the threshold"
			: total->is_tested
				? "though the runs are too noisy to prove it; give more runs"
				: "though it takes 3 runs a side to prove it");
	if (!total->is_tested)
		add_blind_spot(gate, "%s (%+.1f%%; that takes %d runs a side)", name,
			       100 * total->change, LEAST_RUNS_FOR_TOTAL);
	else if (!total->is_significant && total->high >= threshold)
		add_blind_spot(gate, "%s (%+.1f%%; noise could hide %+.0f%%)", name,
			       100 * total->change, 100 * total->high);
}

static void doubt_rows(struct gate *gate, const struct judged_event *event)
{
	size_t blind = 0;

	vector_each(row, &event->rows)
		blind += row->change.detectable > 1 && row->outcome == UNCHANGED;
	vector_each(rename, &event->renames)
		gate_add_caveat(
			gate, BARS_NOTHING, *rename,
			"is judged as one function, since one vanished as the other appeared at a like cost.");
	if (event->left_behind && !gate->options->accepts_faster)
		gate_add_caveat(
			gate, BARS_PASS, event->left_behind,
			"costs what it did while most other code costs less, so it regressed only if the machine was faster; if the other code was, give --accept-faster.");
	if (blind)
		add_blind_spot(gate, "%zu of %zu rows, which could double unnoticed", blind,
			       event->rows.count);
	if (blind * 2 > event->rows.count)
		gate_add_caveat(
			gate, BARS_NOTHING, event->name,
			"is so noisy that %zu of its %zu rows could double unnoticed; give more runs, or longer ones.",
			blind, event->rows.count);
	if (event->is_machine_guessed && !event->total.change.is_tested)
		gate_add_caveat(
			gate, BARS_NOTHING, event->name,
			"has too few busy functions to tell slower code from a slower machine.");
}

/** Each function takes to another model in its own way, so no one ratio corrects for it. */
static void doubt_processors(struct gate *gate, const struct evidence *evidence)
{
	const struct profile_event *events =
		evidence->report->profile->events.items + evidence->table->first_event;
	const char *known = NULL;

	for (size_t run = 0; run < evidence->table->event_count; run++) {
		const char *own = events[run].processor;

		if (!own || !*own)
			continue;
		if (known && strcmp(known, own) != 0) {
			gate_add_caveat(
				gate, BARS_NOTHING,
				arena_printf(&gate->arena, "%s and %s", known, own),
				"are different processors, and that alone can change the total and single rows.");
			return;
		}
		known = own;
	}
}

void doubt_event(struct gate *gate, const struct judged_event *event,
		 const struct evidence *evidence)
{
	doubt_total(gate, event, evidence,
		    evidence->report->tables.count > 1 ? "an event's total" : "the total");
	doubt_rows(gate, event);
	if (gate->events.count == 1)
		doubt_processors(gate, evidence);
}

void doubt_coverage(struct gate *gate)
{
	bool has_kernel = false, has_waiting = false;

	vector_each(event, &gate->events) {
		const char *modifiers = event_name_modifiers(event->name);

		has_waiting |= is_wall_event(event->name);
		if (strcmp(event->name, OFF_CPU_EVENT) != 0)
			has_kernel |= strchr(modifiers, 'k') || !strpbrk(modifiers, "uh");
	}
	if (!has_kernel)
		add_blind_spot(gate, "time in the kernel");
	if (!has_waiting)
		add_blind_spot(gate, "time spent waiting");
}
