#include "util/gate/gate.h"

#include "util/gate/gate_checks.h"
#include "util/gate/gate_event.h"

#define HEAVY_LOSS 0.05

#define add_caveat(gate, subject, ...) \
	vector_push(&(gate)->caveats,  \
		    (struct caveat){ subject, arena_printf(&(gate)->arena, __VA_ARGS__) })

/** What judging the events needs, and what it gathers. */
struct gate_state {
	struct distinct_runs runs;
	struct selection whole;
	struct interner matched_globs;
};

static void gate_state_fini(struct gate_state *state)
{
	vector_fini(&state->runs.all);
	vector_fini(&state->runs.of_member);
	selection_fini(&state->whole);
	interner_fini(&state->matched_globs);
}

static void find_runs(struct gate *gate, const struct comparison *comparison,
		      struct distinct_runs *runs, struct diagnostics *diagnostics)
{
	AUTO(u64_map_fini) struct u64_map sides_of_identity = { 0 };

	vector_each(run, &comparison->runs) {
		uint64_t *sides = u64_map_at(&sides_of_identity, run->identity);
		bool is_repeat = *sides >> run->side & 1;

		vector_push(&runs->of_member, is_repeat ? NO_RUN : (ptrdiff_t)runs->all.count);
		if (is_repeat) {
			WARN(diagnostics, "ignored-run", 1, .input = run->name,
			     .subjects = { side_name((int)run->side) });
			continue;
		}
		if (*sides)
			add_caveat(gate, run->name, "has a run that is in the baseline too.");
		*sides |= run->identity == LABEL_ABSENT ? 0 : 1U << run->side;
		runs->base_count += run->side == BASE;
		vector_push(&runs->all, *run);
		vector_push(&gate->runs[run->side], run->name);
	}
}

/** The loss of a file is known only for all its runs together. */
static void note_damage(struct gate *gate, const struct comparison *comparison)
{
	const struct run *runs = comparison->runs.items;
	AUTO_FREE uint64_t *samples = xcalloc(comparison->runs.count, sizeof(*samples));

	vector_each(entry, &comparison->profile.entries)
		samples[entry->event % comparison->runs.count] += entry->weight.samples;
	for (size_t first = 0, end = 0; first < comparison->runs.count; first = end) {
		double kept = 0, lost = (double)runs[first].lost;

		for (; end < comparison->runs.count && runs[end].name == runs[first].name; end++)
			kept += (double)samples[end];
		if (runs[first].is_incomplete)
			add_caveat(gate, runs[first].name,
				   "is incomplete, so only a part of the %s was compared.",
				   side_name((int)runs[first].side));
		if (lost && lost >= (kept + lost) * HEAVY_LOSS)
			add_caveat(gate, runs[first].name,
				   "lost %.0f%% of its samples, which may hide or fake a change.",
				   100 * lost / (kept + lost));
	}
}

static void select_whole(struct selection *whole, const struct profile *profile,
			 const struct filter *filter)
{
	struct filter tasks = { .on_task = filter->on_task };

	memcpy(tasks.lists, filter->lists, sizeof(tasks.lists));
	selection_init(whole, profile, &(struct selection_options){ .filter = &tasks });
}

static void note_match(struct gate_state *state, const struct evidence *evidence, const char *glob)
{
	for (uint32_t row = 0; row < evidence->table->rows.count; row++) {
		if (evidence_matches(evidence, row, glob)) {
			interner_add_string(&state->matched_globs, glob);
			return;
		}
	}
}

static void count_outcome(struct gate *gate, const struct judged_row *row)
{
	gate->regressions += row->outcome == REGRESSED;
	gate->improvements += row->outcome == IMPROVED;
}

static void note_unjudged_total(struct gate *gate, const struct judged_event *event)
{
	// Once a row has regressed, that is no news.
	if (!gate->regressions && event->total.change.change >= gate->options->threshold)
		add_caveat(gate, event->name,
			   "rose by %.1f%% in total, which it takes %d runs a side to judge.",
			   100 * event->total.change.change, LEAST_RUNS_FOR_TOTAL);
	if (event->is_machine_guessed)
		add_caveat(gate, event->name,
			   "has too few busy functions to tell slower code from a slower machine.");
}

static void note_blindness(struct gate *gate, const struct judged_event *event)
{
	size_t blind = 0;

	vector_each(row, &event->rows)
		blind += row->change.detectable > 1;
	if (blind * 2 > event->rows.count)
		add_caveat(
			gate, event->name,
			"is so noisy that %zu of its %zu rows could double unnoticed; give more runs, or longer ones.",
			blind, event->rows.count);
}

static struct error *judge_event(struct gate *gate, const struct evidence *evidence)
{
	struct error *error = gate_check(evidence);
	struct judged_event event;

	if (error)
		return error;
	judged_event_init(&event, evidence, &gate->arena);
	vector_push(&gate->events, event);
	if (!event.rows.count && !event.total.change.is_tested && !event.budgets.count)
		return error_new("no row is %g%% of the run, so none is judged; lower --min-share",
				 100 * gate->options->min_share);
	count_outcome(gate, &event.total);
	vector_each(row, &event.rows)
		count_outcome(gate, row);
	vector_each(budget, &event.budgets)
		gate->exceeded_budgets += budget->is_exceeded;
	note_blindness(gate, &event);
	if (gate->runs[BASE].count < LEAST_RUNS_FOR_TOTAL ||
	    gate->runs[CANDIDATE].count < LEAST_RUNS_FOR_TOTAL)
		note_unjudged_total(gate, &event);
	return NULL;
}

static struct error *hear_event(struct gate *gate, struct gate_state *state,
				const struct report *report, const struct report_table *table)
{
	const char *name = report->profile->events.items[table->first_event].name;
	AUTO(evidence_fini)
	struct evidence evidence = { gate->options, &state->runs, report, table,
				     .whole = &state->whole };
	bool is_last_hope = !gate->events.count && table == &vector_last(&report->tables);

	evidence_init(&evidence, &gate->arena);
	vector_each(glob, &gate->options->ignored)
		note_match(state, &evidence, *glob);
	vector_each(budget, &gate->options->budgets)
		note_match(state, &evidence, budget->glob);
	if (!is_last_hope && gate_event_is_rare(&evidence)) {
		add_caveat(gate, name, "is not judged: it has next to no samples on either side.");
		return NULL;
	}
	return error_wrap(judge_event(gate, &evidence), "cannot compare %s", name);
}

static void warn_if_unmatched(const struct gate_state *state, const char *option, const char *glob,
			      struct diagnostics *diagnostics)
{
	if (!interner_has_string(&state->matched_globs, glob))
		WARN(diagnostics, "unmatched-value/glob", 1, .subjects = { option, glob });
}

struct error *gate_init(struct gate *gate, const struct comparison *comparison,
			const struct report *report, const struct gate_options *options,
			struct diagnostics *diagnostics)
{
	AUTO(gate_state_fini) struct gate_state state = { 0 };
	struct error *error = NULL;

	*gate = (struct gate){ .options = options, .has_children = report->options.children };
	vector_each(column, &report->columns)
		if (!sort_key_is_measure(column->key))
			vector_push(&gate->keys, column->key->name);
	if (!gate->keys.count)
		return error_new("--sort: give a key that makes rows, such as symbol");
	if (!report->selection->entries.count)
		return error_new("cannot compare: the filters leave no samples");
	find_runs(gate, comparison, &state.runs, diagnostics);
	note_damage(gate, comparison);
	select_whole(&state.whole, report->profile, options->filter);
	vector_each(table, &report->tables)
		error = error ?: hear_event(gate, &state, report, table);
	if (error)
		return error;
	vector_each(glob, &options->ignored)
		if (strcmp(*glob, TOTAL_NAME) != 0)
			warn_if_unmatched(&state, "--ignore", *glob, diagnostics);
	vector_each(budget, &options->budgets)
		warn_if_unmatched(&state, "--budget", budget->glob, diagnostics);
	return NULL;
}

void gate_fini(struct gate *gate)
{
	vector_each(event, &gate->events)
		judged_event_fini(event);
	vector_fini(&gate->events);
	vector_fini(&gate->keys);
	vector_fini(&gate->runs[BASE]);
	vector_fini(&gate->runs[CANDIDATE]);
	vector_fini(&gate->caveats);
	arena_fini(&gate->arena);
}
