#include "util/gate/gate.h"

#include "util/gate/gate_checks.h"
#include "util/gate/gate_doubts.h"
#include "util/gate/gate_event.h"
#include "util/gate/gate_pairs.h"

/** What judging the events needs, and what it gathers. */
struct gate_state {
	struct distinct_runs runs;
	struct selection whole;
	struct interner matched_ignores, matched_budgets;
};

static void gate_state_fini(struct gate_state *state)
{
	vector_fini(&state->runs.all);
	vector_fini(&state->runs.pairs);
	vector_fini(&state->runs.for_stacks);
	selection_fini(&state->whole);
	interner_fini(&state->matched_ignores);
	interner_fini(&state->matched_budgets);
}

void gate_add_caveat(struct gate *gate, enum gravity gravity, const char *subject,
		     const char *predicate, ...)
{
	AUTO(text_fini) struct text text = { 0 };
	va_list arguments;

	va_start(arguments, predicate);
	text_vprintf(&text, predicate, arguments);
	va_end(arguments);
	vector_push(&gate->caveats,
		    (struct caveat){ arena_strdup(&gate->arena, subject),
				     arena_strdup(&gate->arena, text_string(&text)), gravity });
}

const struct caveat *gate_obstacle(const struct gate *gate)
{
	const struct caveat *gravest = NULL;
	enum gravity borne = gate->regressions || gate->exceeded_budgets ? BARS_PASS : BARS_NOTHING;

	vector_each(caveat, &gate->caveats)
		if (caveat->gravity > (gravest ? gravest->gravity : borne))
			gravest = caveat;
	return gravest;
}

bool gate_ignores_total(const struct gate_options *options)
{
	vector_each(glob, &options->ignored)
		if (!strcmp(*glob, TOTAL_NAME))
			return true;
	return false;
}

static void find_runs(struct gate *gate, const struct comparison *comparison,
		      struct distinct_runs *runs)
{
	AUTO(u64_map_fini) struct u64_map in_base = { 0 };
	const char *shared = NULL;

	vector_each(run, &comparison->runs) {
		runs->base_count += run->side == BASE;
		vector_push(&runs->all, *run);
	}
	vector_each(run, &comparison->given) {
		if (run->side == BASE)
			*u64_map_at(&in_base, run->identity) = true;
		else if (*u64_map_at(&in_base, run->identity))
			shared = shared ?: run->name;
		vector_push(&gate->runs[run->side], run->name);
	}
	if (shared)
		gate_add_caveat(
			gate, BARS_PASS, shared,
			"has a run that is in the baseline too, where it hides any change; record the candidate anew.");
}

static void select_whole(struct selection *whole, const struct profile *profile,
			 const struct filter *filter)
{
	struct filter tasks = { .on_task = filter->on_task };

	memcpy(tasks.lists, filter->lists, sizeof(tasks.lists));
	selection_init(whole, profile, &(struct selection_options){ .filter = &tasks });
}

static void note_match(struct interner *matched, const struct evidence *evidence, const char *glob)
{
	for (uint32_t row = 0; row < evidence->table->rows.count; row++) {
		if (evidence_matches(evidence, row, glob)) {
			interner_add_string(matched, glob);
			return;
		}
	}
}

static void count_outcome(struct gate *gate, const struct judged_row *row)
{
	gate->regressions += row->outcome == REGRESSED;
	gate->improvements += row->outcome == IMPROVED;
}

static struct error *judge_event(struct gate *gate, const struct evidence *evidence)
{
	struct error *error =
		gate->pair_count ? gate_check_pairs(gate, evidence) : gate_check(evidence);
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
	vector_each(row, &event.timings)
		count_outcome(gate, row);
	vector_each(budget, &event.budgets)
		gate->exceeded_budgets += budget->is_exceeded;
	doubt_event(gate, &event, evidence);
	if (gate->pair_count)
		doubt_pairs(gate, &event);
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
		note_match(&state->matched_ignores, &evidence, *glob);
	if (!is_last_hope && gate_event_is_rare(&evidence)) {
		gate_add_caveat(gate, BARS_NOTHING, name,
				"is not judged: it has next to no samples on either side.");
		return NULL;
	}
	vector_each(budget, &gate->options->budgets)
		note_match(&state->matched_budgets, &evidence, budget->glob);
	return error_wrap(judge_event(gate, &evidence), "cannot compare %s", name);
}

static void note_unmatched(struct gate *gate, const struct gate_state *state,
			   struct diagnostics *diagnostics)
{
	vector_each(glob, &gate->options->ignored)
		if (strcmp(*glob, TOTAL_NAME) != 0 && !is_timing_name(*glob) &&
		    !interner_has_string(&state->matched_ignores, *glob))
			WARN(diagnostics, "unmatched-value/glob", 1,
			     .subjects = { "--ignore", *glob });
	vector_each(budget, &gate->options->budgets) {
		if (interner_has_string(&state->matched_budgets, budget->glob))
			continue;
		WARN(diagnostics, "unmatched-value/glob", 1,
		     .subjects = { "--budget", budget->glob });
		gate_add_caveat(
			gate, BARS_PASS, budget->glob,
			"matches no row, so its budget guards nothing; correct or remove it.");
	}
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
	find_runs(gate, comparison, &state.runs);
	find_pairs(&state.runs, &comparison->profile);
	gate->pair_count = state.runs.pairs.count;
	doubt_inputs(gate, diagnostics);
	select_whole(&state.whole, report->profile, options->filter);
	vector_each(table, &report->tables)
		error = error ?: hear_event(gate, &state, report, table);
	if (error)
		return error;
	if (!gate->pair_count)
		doubt_coverage(gate);
	note_unmatched(gate, &state, diagnostics);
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
	vector_fini(&gate->blind_spots);
	arena_fini(&gate->arena);
}
