/**
 * The first pass over a trace. Workers decode the pieces side by side, and note only what each does
 * to the counts and the stacks. Adding those up in order tells how every piece begins, so that the
 * sampler can later take them in any order.
 */
#include "util/base/cache_line.h"
#include "util/itrace/flow.h"
#include "util/system/parallel.h"

enum {
	TASK_BYTES = 64 * 1024,
	// A profile with no period of its own has about so many samples, or more of a long trace.
	USUAL_SAMPLES = 10000,
	LONGEST_USUAL_PERIOD = 100000,
};

/** Something that happens to a thread's stack. Of those at one time, they happen in this order. */
enum episode_kind {
	EPISODE_BIRTH,
	EPISODE_GAP,
	EPISODE_RUN,
};

struct episode {
	uint64_t time_ns;
	enum episode_kind kind;
	bool follows_gap;
	uint64_t thread;
	size_t number;	// of the birth or the run
	size_t first_change, change_count;
};

DEFINE_VECTOR(episodes, struct episode);

/** What a piece does, whatever came before it. */
struct summary {
	struct progress end;
	uint64_t first_instruction_ns;
	uint64_t samples[MADE_EVENTS];
	uint8_t first_ratio;
};

struct losses {
	uint64_t counts[TRACE_ERRORS], bytes[TRACE_ERRORS];
};

struct worker {
	struct flow flow;
	struct episodes runs;
	struct stack_changes changes;
	struct losses losses;
	VECTOR(const struct dso *) lacking;  // code, once for each loss in this task
	struct error *error;
	GAP_BETWEEN_WORKERS;
};

struct survey {
	struct trace *trace;
	struct diagnostics *diagnostics;
	struct u64_vector tasks;  // the first piece of each, and then their number
	struct worker *workers;
	struct summary *summaries;

	struct episodes episodes;
	struct stack_changes changes;
	struct u64_map lacking;	 // from a DSO's address to its losses
	struct losses losses;
};

/** Where no thread is known, each buffer stands for one. */
static uint64_t thread_key(int32_t tid, uint32_t buffer)
{
	return tid > 0 ? (uint64_t)tid : ~(uint64_t)buffer;
}

static void note_step(struct worker *worker, const struct step *step, struct piece *piece)
{
	const struct flow *flow = &worker->flow;

	if (step->kind == STEP_RUN) {
		vector_push(&worker->runs,
			    (struct episode){ flow->time_ns, EPISODE_RUN,
					      piece->follows_gap &&
						      worker->runs.count == piece->first_run,
					      thread_key(flow->task.tid, piece->data->buffer),
					      .first_change = worker->changes.count });
	} else if (step->kind == STEP_LOSS) {
		worker->losses.counts[step->loss]++;
		piece->records += flow->trace->options.errors;
		// Where there is a block, it was the code before it that was missing.
		if (step->loss == TRACE_NO_CODE && !step->block)
			vector_push(&worker->lacking, flow_dso_at(flow, step->ip));
	}
}

static void survey_piece(struct worker *worker, const struct trace *trace, struct piece *piece,
			 struct summary *summary)
{
	const struct itrace_options *options = &trace->options;
	bool follows_stacks = options->stack_depth || options->branches;
	bool is_by_time = options->instructions && options->period_is_ns;
	struct flow *flow = &worker->flow;
	struct progress *progress = &summary->end;
	struct step step = { .kind = STEP_CODE };

	worker->error = worker->error ?: flow_start(flow, trace, piece);
	if (worker->error)
		return;
	piece->first_run = worker->runs.count;
	progress->ratio = summary->first_ratio = flow->ratio;
	while (step.kind != STEP_END) {
		flow_next(flow, UINT64_MAX, is_by_time ? progress->due_ns : UINT64_MAX, &step);
		if (unlikely(step.kind != STEP_CODE))
			note_step(worker, &step, piece);
		if (follows_stacks && (step.change.enter || step.change.leave_last))
			stack_changes_add(&worker->changes, vector_last(&worker->runs).first_change,
					  step.change);
		summary->samples[MADE_BRANCHES] += branch_is_wanted(options, step.flags);
		summary->samples[MADE_CBR] += flow->ratio != progress->ratio;
		progress->ratio = flow->ratio;
		if (!is_by_time || !step.count)
			continue;
		if (!progress->due_ns)
			summary->first_instruction_ns = flow->time_ns;
		if (progress_reach(progress, flow->time_ns, options->period)) {
			progress->sampled = flow->instructions - step.count + 1;
			summary->samples[MADE_INSTRUCTIONS]++;
		}
	}
	progress->instructions = flow->instructions;
	piece->last_ns = flow->time_ns;
	piece->branches = flow->branches;
	if (branch_is_wanted(options, TRACED_BRANCH))
		summary->samples[MADE_BRANCHES] = flow->branches + options->ranges;
	for (int loss = 0; loss < TRACE_ERRORS; loss++)
		worker->losses.bytes[loss] += flow->lost_bytes[loss];
}

static void run_task(void *context, unsigned worker, size_t task)
{
	const struct survey *survey = context;

	for (size_t i = survey->tasks.items[task]; i < survey->tasks.items[task + 1]; i++)
		survey_piece(&survey->workers[worker], survey->trace,
			     &survey->trace->pieces.items[i], &survey->summaries[i]);
}

static bool finish_task(void *context, unsigned worker_number, size_t task)
{
	struct survey *survey = context;
	struct worker *worker = &survey->workers[worker_number];

	for (size_t i = survey->tasks.items[task]; i < survey->tasks.items[task + 1]; i++)
		survey->trace->pieces.items[i].first_run += survey->episodes.count;
	vector_each(run, &worker->runs) {
		size_t end = run == &vector_last(&worker->runs) ? worker->changes.count
								: run[1].first_change;

		run->number = survey->episodes.count;
		run->change_count = end - run->first_change;
		run->first_change += survey->changes.count;
		vector_push(&survey->episodes, *run);
	}
	vector_extend(&survey->changes, worker->changes.items, worker->changes.count);
	vector_each(dso, &worker->lacking)
		++*u64_map_at(&survey->lacking, (uintptr_t)*dso);
	worker->runs.count = worker->changes.count = worker->lacking.count = 0;
	diagnostics_advance(survey->diagnostics, 1);
	return !worker->error;
}

static struct error *decode_pieces(struct survey *survey, unsigned jobs)
{
	const struct trace *trace = survey->trace;
	struct error *error = NULL;
	uint64_t bytes = TASK_BYTES;

	vector_each(piece, &trace->pieces) {
		if (bytes >= TASK_BYTES) {
			vector_push(&survey->tasks, piece - trace->pieces.items);
			bytes = 0;
		}
		bytes += piece->size;
	}
	vector_push(&survey->tasks, trace->pieces.count);

	AUTO_FREE struct worker *workers = survey->workers = xcalloc(jobs, sizeof(*workers));

	diagnostics_begin_stage(survey->diagnostics, "decoding the trace", survey->tasks.count - 1);
	parallel_in_order(jobs, survey->tasks.count - 1, run_task, finish_task, survey);
	for (struct worker *worker = workers; worker < workers + jobs; worker++) {
		error = error_first(error, worker->error);
		for (int loss = 0; loss < TRACE_ERRORS; loss++) {
			survey->losses.counts[loss] += worker->losses.counts[loss];
			survey->losses.bytes[loss] += worker->losses.bytes[loss];
		}
		flow_fini(&worker->flow);
		vector_fini(&worker->runs);
		vector_fini(&worker->changes);
		vector_fini(&worker->lacking);
	}
	return error;
}

/** Every thread that had the CPU while it was not traced has a gap. */
static void add_gaps(struct survey *survey, const struct piece *piece)
{
	const struct schedule *schedule = &survey->trace->schedule;
	uint64_t since_ns = piece->is_first ? 0 : piece[-1].last_ns;

	for (const struct turn *turn = schedule_turn_at(schedule, piece->data->cpu, since_ns);
	     turn && turn->left_ns < piece->first_ns; turn = schedule_turn_after(schedule, turn))
		if (turn->left_ns > since_ns)
			vector_push(&survey->episodes,
				    (struct episode){
					    turn->left_ns, EPISODE_GAP, true,
					    .thread = thread_key(turn->tid, piece->data->buffer) });
}

static int compare_episodes(const void *left, const void *right, UNUSED void *context)
{
	const struct episode *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns)
		       ?: COMPARE(a->kind, b->kind)
		       ?: COMPARE(a->number, b->number) ?: COMPARE(a->thread, b->thread);
}

static void join_stacks(struct survey *survey)
{
	struct trace *trace = survey->trace;
	const struct birth *births = trace->schedule.births.items;
	AUTO(u64_map_fini) struct u64_map stacks = { 0 };  // by thread
	struct call_stack stack = { .tree = &trace->stacks };

	vector_resize(&trace->run_stacks, survey->episodes.count);
	for (size_t i = 0; i < trace->schedule.births.count; i++)
		vector_push(&survey->episodes,
			    (struct episode){ trace->clock.is_timed ? births[i].time_ns : 0,
					      EPISODE_BIRTH, .thread = (uint32_t)births[i].tid,
					      .number = i });
	vector_each(piece, &trace->pieces)
		if (piece->follows_gap || (piece->is_first && trace->has_snapshots))
			add_gaps(survey, piece);
	vector_sort(&survey->episodes, compare_episodes, NULL);
	call_stack_apply(&stack, &STACK_GAP_CHANGE);

	// That of a thread which ran before the recording began.
	uint32_t unknown = call_stack_intern(&stack, &trace->stacks);

	vector_each(episode, &survey->episodes) {
		if (episode->kind != EPISODE_BIRTH)
			stack.base = u64_map_get(&stacks, episode->thread, unknown);
		else if (births[episode->number].forked_from)
			stack.base =
				u64_map_get(&stacks, births[episode->number].forked_from, unknown);
		else
			stack.base = 0;
		if (episode->follows_gap)
			call_stack_apply(&stack, &STACK_GAP_CHANGE);
		if (episode->kind == EPISODE_RUN)
			trace->run_stacks.items[episode->number] =
				call_stack_intern(&stack, &trace->stacks);
		for (size_t i = 0; i < episode->change_count; i++)
			call_stack_apply(&stack, &survey->changes.items[episode->first_change + i]);
		*u64_map_at(&stacks, episode->thread) = call_stack_intern(&stack, &trace->stacks);
	}
	vector_fini(&stack.frames);
}

/** A prime, so that it does not keep step with a loop. */
static uint64_t usual_period(const struct survey *survey)
{
	uint64_t instructions = 0;

	for (size_t i = 0; i < survey->trace->pieces.count; i++)
		instructions += survey->summaries[i].end.instructions;

	uint64_t period = max_u64(min_u64(instructions / USUAL_SAMPLES, LONGEST_USUAL_PERIOD), 1);

	for (uint64_t factor = 2; factor * factor <= period; factor++) {
		if (period % factor == 0) {
			period++;
			factor = 1;
		}
	}
	return period;
}

/** Moves @progress over a piece, and completes the counts of its samples. */
static void pass_piece(const struct itrace_options *options, struct progress *progress,
		       struct summary *summary)
{
	const struct progress *end = &summary->end;
	uint64_t *samples = summary->samples, before = progress->instructions;

	progress->instructions += end->instructions;
	if (options->instructions && !options->period_is_ns) {
		samples[MADE_INSTRUCTIONS] =
			(progress->instructions - progress->sampled) / options->period;
		progress->sampled += samples[MADE_INSTRUCTIONS] * options->period;
	} else if (end->due_ns) {
		if (progress_reach(progress, summary->first_instruction_ns, options->period)) {
			progress->sampled = before + 1;
			samples[MADE_INSTRUCTIONS]++;
		}
		progress->sampled = end->sampled ? before + end->sampled : progress->sampled;
		progress->due_ns = end->due_ns;
	}
	samples[MADE_PSB] = options->power;
	samples[MADE_CBR] =
		options->power ? samples[MADE_CBR] + (summary->first_ratio != progress->ratio) : 0;
	progress->ratio = end->ratio;
}

static void join_counts(struct survey *survey, uint64_t samples[MADE_EVENTS])
{
	struct trace *trace = survey->trace;
	struct summary *summary = survey->summaries;
	struct progress progress = { 0 };

	trace->options.period = trace->options.period ?: usual_period(survey);
	vector_each(piece, &trace->pieces) {
		if (piece->is_first)
			progress = (struct progress){ 0 };
		piece->start = progress;
		pass_piece(&trace->options, &progress, summary);
		for (int event = 0; event < MADE_EVENTS; event++) {
			samples[event] += summary->samples[event];
			piece->records += summary->samples[event];
		}
		piece->records += piece->follows_gap && trace->options.errors;
		survey->losses.counts[TRACE_DATA_LOST] +=
			piece->follows_gap && !trace->has_snapshots;
		summary++;
	}
}

static void name_lacking(struct survey *survey, struct warning *warning)
{
	for (size_t i = 0; i < min_u64(survey->lacking.count, WARNING_SUBJECTS); i++) {
		struct u64_pair *most = survey->lacking.items;

		vector_each(pair, &survey->lacking)
			most = pair->value > most->value ? pair : most;
		warning->subjects[i] =
			most->key ? ((const struct dso *)(uintptr_t)most->key)->name : "[unknown]";
		most->value = 0;
	}
}

static void warn_of_losses(struct survey *survey)
{
	static const char *const kinds[TRACE_ERRORS] = {
		[TRACE_DAMAGED] = "trace-lost/damaged",	  [TRACE_NO_CODE] = "trace-lost/code",
		[TRACE_MISMATCH] = "trace-lost/mismatch", [TRACE_OVERFLOW] = "trace-lost/overflow",
		[TRACE_DATA_LOST] = "trace-lost",
	};
	const struct trace *trace = survey->trace;
	struct losses *losses = &survey->losses;

	losses->counts[TRACE_DAMAGED] += trace->unsynchronised_bytes > 0;
	losses->bytes[TRACE_DAMAGED] += trace->unsynchronised_bytes;
	for (int loss = 0; loss < TRACE_ERRORS; loss++) {
		// How much was never written is not known, so each such loss counts as a piece.
		double share =
			loss >= TRACE_OVERFLOW
				? (double)losses->counts[loss] /
					  (double)(losses->counts[loss] + trace->pieces.count + 1)
				: (double)min_u64(losses->bytes[loss],
						  trace->recording->aux_bytes) /
					  (double)trace->recording->aux_bytes;
		struct warning warning = { kinds[loss], share, trace->recording->path,
					   .count = losses->counts[loss] };

		if (loss == TRACE_NO_CODE)
			name_lacking(survey, &warning);
		if (warning.count)
			diagnostics_warn(survey->diagnostics, &warning);
	}
}

struct error *survey_run(struct trace *trace, unsigned jobs, struct diagnostics *diagnostics,
			 uint64_t samples[MADE_EVENTS])
{
	AUTO_FREE struct summary *summaries = xcalloc(trace->pieces.count + 1, sizeof(*summaries));
	struct survey survey = { trace, diagnostics, .summaries = summaries };
	struct error *error = decode_pieces(&survey, jobs);

	if (!error) {
		join_stacks(&survey);
		join_counts(&survey, samples);
		warn_of_losses(&survey);
	}
	vector_fini(&survey.tasks);
	vector_fini(&survey.episodes);
	vector_fini(&survey.changes);
	u64_map_fini(&survey.lacking);
	return error;
}
