#include "util/wall/wall_pass.h"

#include "util/aggregate/tally.h"
#include "util/base/cache_line.h"
#include "util/profile/merge.h"
#include "util/replay/ordered_stream.h"
#include "util/wall/sleep_causes.h"
#include "util/wall/wall_bounds.h"
#include "util/wall/wall_sums.h"

enum {
	RETURNS_PER_MISS = 100
};

struct worker {
	struct tally tally;
	struct merge merge;
	struct sleep_causes causes;
	VECTOR(struct step) steps;
	GAP_BETWEEN_WORKERS;
};

struct pass {
	const struct replay *replay;
	const struct request *request;
	const struct window *window;  // of the recorded samples, if those are wanted; else NULL
	bool wants_causes;
	struct switch_events events;
	struct wall_bounds bounds;
	struct worker *workers;
	struct thread_states states;
	struct wall_entries entries;
	struct wall_sums sums;
};

static bool has_stack(const struct pass *pass, const struct step *step, const struct sample *sample)
{
	if (step->kind == STEP_ABSENCE)
		return sample->chain.count > 1;
	return step->is_sample &&
	       event_has_stacks(&pass->replay->recording->events.items[sample->head.event]);
}

/** Whether the step's place in the code is needed. */
static bool wants_place(const struct pass *pass, const struct step *step,
			const struct sample *sample)
{
	if (pass->window)
		return step->is_sample && window_holds(pass->window, &sample->head);
	switch (step->kind) {
	case STEP_CLOCK:
		return step->tid > 0 && pass->request->wall != WALL_OFF_CPU;
	case STEP_WAKE:
		return pass->wants_causes && has_stack(pass, step, sample);
	case STEP_SWITCH:
	case STEP_LEAVE:
	case STEP_ABSENCE:
		return step->tid > 0 && has_stack(pass, step, sample);
	default:
		return false;
	}
}

static void add_step(const struct pass *pass, struct worker *worker, const union record *record)
{
	struct step step = switch_events_read(&pass->events, record);
	struct sample sample =
		step.is_sample ? record->sample : (struct sample){ .head = record->head };

	if (step.kind == STEP_LIST && !wall_bounds_follow(&pass->bounds, step.pid, step.tid))
		return;
	sample.head.pid = step.pid;
	sample.head.tid = step.tid;
	if (step.kind == STEP_LIST || !time_is_real(step.time_ns))
		sample.head.cpu = -1;
	if (step.kind == STEP_ABSENCE)	// BPF writes from the kernel, but it writes a user stack
		sample.head.misc = PERF_RECORD_MISC_USER;

	bool is_placed = wants_place(pass, &step, &sample);
	bool has_cause = is_placed && pass->wants_causes && step.kind != STEP_CLOCK &&
			 step.how != LEAVES_RUNNABLE;

	step.entry = tally_entry(&worker->tally, &sample, is_placed,
				 has_cause || (is_placed && pass->request->stacks));
	step.entry.weight = (struct weight){ is_placed, sample.period };
	if (has_cause) {
		enum cause cause = sleep_cause_of(&worker->causes, step.entry.stack);

		step.is_kill = cause == ENDS_PROCESS;
		step.cause = step.is_kill ? CAUSE_UNKNOWN : cause;
	}
	if (!pass->request->stacks) {
		step.entry.stack.n = 0;
		step.entry.is_partial = false;
	}
	vector_push(&worker->steps, step);
}

static void make_steps(void *context, unsigned worker_number, const struct batch *batch)
{
	const struct pass *pass = context;
	struct worker *worker = &pass->workers[worker_number];

	worker->steps.count = 0;
	for (size_t i = 0; i < batch->count; i++) {
		batch_look_ahead(batch, i);
		add_step(pass, worker, batch->items[i]);
	}
}

static void take_step(struct pass *pass, const struct step *step)
{
	if (step->kind == STEP_ABSENCE)
		wall_sums_add_absence(&pass->sums, step);
	if (pass->events.has[STEP_ABSENCE])
		return;

	uint32_t running = pass->states.running, thread = thread_states_take(&pass->states, step);
	struct entry entry = step->entry;

	if (!entry.weight.samples)
		return;
	if (pass->window) {
		// A thread that is sampled as it leaves still counts.
		running = step->kind == STEP_SWITCH || step->kind == STEP_LEAVE
				  ? running
				  : pass->states.running;
		entry.labels = wall_entry_label(&pass->entries, entry.labels, WALL_PARALLELISM,
						max_u64(running, 1));
		wall_entries_add(&pass->entries, entry);
	} else if (thread && step->kind == STEP_CLOCK) {
		wall_sums_add_sample(&pass->sums, thread, step);
	}
}

static bool follow_steps(void *context, unsigned worker_number, UNUSED const struct batch *batch)
{
	struct pass *pass = context;
	struct worker *worker = &pass->workers[worker_number];

	merge_step(&worker->merge);
	vector_each(step, &worker->steps) {
		merge_translate_entry(&worker->merge, &step->entry);
		take_step(pass, step);
	}
	return true;
}

/**
 * sched_switch fires in the thread that leaves. A recording of one program therefore sees a return
 * only when another of its own threads makes way, and what is left would be a biased part.
 */
static bool lacks_returns(const struct pass *pass)
{
	const struct thread_states *states = &pass->states;
	uint64_t returns = states->returns + states->absences_across_loss;

	return !pass->events.has[STEP_ABSENCE] && !pass->events.has_records &&
	       (!returns || (!pass->bounds.losses.count &&
			     states->missed_returns > returns / RETURNS_PER_MISS));
}

static struct error *run_workers(struct pass *pass, struct profile *profile,
				 struct stack_ends *ends)
{
	const struct replay *replay = pass->replay;
	AUTO_FREE struct worker *workers = xcalloc(replay->jobs, sizeof(*workers));
	AUTO(request_fini) struct request of_records = *pass->request;

	of_records.stacks = true;
	of_records.timeline = NULL;
	of_records.labels = (struct string_vector){ 0 };
	vector_each(name, &pass->request->labels)
		if (!wall_entries_give(pass->request, *name))
			request_label(&of_records, *name);
	for (struct worker *worker = workers; worker < workers + replay->jobs; worker++) {
		tally_init(&worker->tally, replay, &of_records, 0);
		worker->causes = (struct sleep_causes){ replay, .profile = &worker->tally.profile };
		merge_init(&worker->merge, profile, &worker->tally.profile);
		for (uint32_t event = 0; event < replay->recording->events.count; event++)
			vector_push(&worker->merge.events, event);
	}
	pass->workers = workers;
	wall_entries_init(&pass->entries, profile, pass->request, replay, &pass->states);

	struct error *error = ordered_stream_run(
		replay, &(struct window){ 0 },
		&(struct ordered_consumer){ switch_events_records(&pass->events), pass, make_steps,
					    .finish = follow_steps });

	for (struct worker *worker = workers; worker < workers + replay->jobs; worker++) {
		merge_finish(&worker->merge);
		if (pass->request->stacks)
			stack_ends_add(ends, &worker->tally.walk.ends);
		tally_fini(&worker->tally);
		sleep_causes_fini(&worker->causes);
		vector_fini(&worker->steps);
	}
	return error;
}

static struct error *run_pass(struct pass *pass, struct profile *profile, struct stack_ends *ends)
{
	const struct request *request = pass->request;
	const struct recording *recording = pass->replay->recording;

	if (request->by_branch || request->by_weight)
		return error_new("%s cannot be used with -b, branch keys or --mem-mode",
				 wall_view_option(request->wall));

	if (request->wall && request_has_label(request, PARALLELISM_LABEL))
		return error_new(
			"latency and parallelism are of recorded samples, and cannot be used with %s",
			wall_view_option(request->wall));

	struct error *error =
		switch_events_init(&pass->events, recording, request->wall)
			?: wall_bounds_init(&pass->bounds, pass->replay, request, &pass->events);

	if (!error && request->wall == WALL_PATH && !pass->events.has[STEP_WAKE])
		return switch_events_refuse(recording, WALL_PATH, "has no wake-ups");
	pass->sums = (struct wall_sums){ &pass->entries, .window = &pass->bounds.window };
	pass->states = (struct thread_states){ &pass->events, &pass->bounds.losses,
					       .listener = wall_sums_listener(&pass->sums) };
	if ((error = error ?: run_workers(pass, profile, ends)))
		return error;
	if (lacks_returns(pass))
		return switch_events_refuse(recording, request->wall,
					    "shows threads leaving the CPU, but not coming back");
	thread_states_finish(&pass->states);
	return wall_sums_finish(&pass->sums);
}

static void pass_fini(struct pass *pass)
{
	switch_events_fini(&pass->events);
	wall_bounds_fini(&pass->bounds);
	thread_states_fini(&pass->states);
	wall_entries_fini(&pass->entries);
	wall_sums_fini(&pass->sums);
}

struct error *wall_pass_read_samples(const struct replay *replay, const struct request *request,
				     struct window *window, struct profile *profile,
				     struct stack_ends *ends)
{
	AUTO(pass_fini) struct pass pass = { replay, request, .window = window };

	return run_pass(&pass, profile, ends);
}

static void warn_of_stacks(const struct pass *pass, double away_ns)
{
	double stackless = (double)pass->sums.stackless_ns;
	bool has_some = false;

	for (size_t i = 0; i < pass->events.list.count; i++)
		has_some |= (pass->events.list.items[i].kind == STEP_SWITCH ||
			     pass->events.list.items[i].kind == STEP_LEAVE) &&
			    pass->replay->recording->events.items[i].sample_records &&
			    event_has_stacks(&pass->replay->recording->events.items[i]);

	const char *cure =
		pass->events.has[STEP_ABSENCE] ? "build with -fno-omit-frame-pointer"
		: has_some
			? "those switches have no sample, as happens while perf starts, with -F, or to context-switches without -c 1"
		: pass->request->wall == WALL_OFF_CPU ? "record with '" OFF_CPU_RECORD_LINE "'"
						      : WALL_ADVICE;

	if (stackless * 100 > away_ns)
		WARN(pass->replay->diagnostics, "off-cpu-no-stack", stackless / away_ns,
		     .input = pass->replay->recording->path, .subjects = { NO_STACK_NAME },
		     .cure = cure);
}

static void warn_of_off_cpu(const struct pass *pass, double all_ns, const char *cure_for_losses)
{
	const struct thread_states *states = &pass->states;
	struct diagnostics *diagnostics = pass->replay->diagnostics;
	const char *path = pass->replay->recording->path;
	uint64_t doubtful = states->absences_across_loss + states->missed_returns;
	uint64_t total = doubtful + states->returns + states->unfinished;

	if (states->unfinished_ns)
		WARN(diagnostics, "off-cpu-at-end", (double)states->unfinished_ns / all_ns,
		     .input = path, .count = states->unfinished);
	if (states->without_start)
		WARN(diagnostics, "off-cpu-at-start",
		     (double)pass->sums.state_ns[STATE_UNKNOWN] / (all_ns ?: 1), .input = path,
		     .count = states->without_start);
	if (doubtful)
		WARN(diagnostics, "off-cpu-left-out", (double)doubtful / (double)total,
		     .input = path, .count = doubtful, .total = total, .cure = cure_for_losses);
	if (pass->sums.totals_ns && (pass->request->times || pass->request->cpus))
		WARN(diagnostics, "off-cpu-totals", (double)pass->sums.totals_ns / all_ns,
		     .input = path, .cure = "record with '" OFF_CPU_RECORD_LINE "'");
	if (!all_ns)
		WARN(diagnostics, "no-off-cpu-time", 1, .input = path);
}

static void warn(const struct pass *pass)
{
	const struct recording *recording = pass->replay->recording;
	const struct request *request = pass->request;
	struct diagnostics *diagnostics = pass->replay->diagnostics;
	const uint64_t *ns = pass->sums.state_ns;
	double away_ns = (double)ns[STATE_WAITING] + (double)ns[STATE_SLEEPING];
	double all_ns = away_ns + (double)ns[STATE_RUNNING] + (double)ns[STATE_UNKNOWN];
	AUTO_FREE char *cure =
		recording->lost_records ? recording_cure_for_losses(recording) : NULL;

	if (request->stacks || request->symbols)
		warn_of_stacks(pass, away_ns);
	if (!pass->events.has[STEP_FUTEX] && request_has_label(request, FUTEX_LABEL) &&
	    (double)pass->sums.futex_ns * 100 > all_ns)
		WARN(diagnostics, "wall-lacks/futexes", (double)pass->sums.futex_ns / all_ns,
		     .input = recording->path, .cure = WALL_ADVICE);
	if (request->wall == WALL_OFF_CPU) {
		warn_of_off_cpu(pass, all_ns, cure);
		return;
	}
	if (!pass->events.clock && ns[STATE_RUNNING])
		WARN(diagnostics, "wall-lacks/clock", (double)ns[STATE_RUNNING] / all_ns,
		     .input = recording->path,
		     .cure = "add -e cpu-clock to perf record, which any user may");
	if (!pass->events.has[STEP_WAKE] && ns[STATE_SLEEPING])
		WARN(diagnostics, "wall-lacks/wake-ups", (double)ns[STATE_SLEEPING] / all_ns,
		     .input = recording->path, .cure = WALL_ADVICE);
	if (pass->sums.lost_ns * 1000.0 > all_ns)
		WARN(diagnostics, "wall-unknown", (double)pass->sums.lost_ns / all_ns,
		     .input = recording->path, .cure = cure);
}

struct error *wall_pass_read(const struct replay *replay, const struct request *request,
			     struct window *window, struct profile *profile,
			     struct stack_ends *ends)
{
	AUTO(pass_fini) struct pass pass = { replay, .request = request };
	struct profile_event event = { .name = wall_view_event(request->wall),
				       .unit = "nanoseconds",
				       .has_stacks = replay_has_stacks(replay) };

	pass.wants_causes = request->wall != WALL_OFF_CPU ||
			    request_has_label(request, CAUSE_LABEL) ||
			    request_has_label(request, WAKER_LABEL) ||
			    request_has_label(request, WAKER_TID_LABEL) ||
			    request_has_label(request, FUTEX_LABEL);
	vector_each(recorded, &replay->recording->events) {
		event.lost_samples += recorded->lost_samples;
		event.has_stacks |= recorded->layout.sample_is_in_raw;
	}
	profile_add_event(profile, event);
	if (request->wall == WALL_ALL_AND_PATH)
		profile_add_event(profile,
				  (struct profile_event){ PATH_EVENT, event.unit, 1,
							  .has_stacks = event.has_stacks });

	struct error *error = run_pass(&pass, profile, ends);

	if (!error)
		warn(&pass);
	vector_extend(&window->times_ns, pass.bounds.window.times_ns.items,
		      pass.bounds.window.times_ns.count);
	return error;
}
