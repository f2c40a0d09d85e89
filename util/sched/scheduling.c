#include "util/sched/scheduling.h"

#include <math.h>

#include "util/replay/ordered_stream.h"
#include "util/sched/losses.h"
#include "util/sched/turns.h"

struct pass {
	struct trace_table events;
	struct turns turns;
	struct sched_steps *workers;
	struct sample_view *views;  // NULL without stacks
};

static bool wants_stack(const struct pass *pass, const struct sched_step *step)
{
	const struct answer *answer = pass->turns.answer;
	const struct record_head *head = &step->record->head;

	// The idle thread's is always the same.
	return pass->views && step->kind == SCHED_STEP_SWITCH && step->host_tid &&
	       event_has_stacks(&answer->replay.recording->events.items[head->event]);
}

static void make_steps(void *context, unsigned worker, const struct batch *batch)
{
	const struct pass *pass = context;
	struct sched_steps *steps = &pass->workers[worker];

	steps->list.count = steps->names.count = 0;
	for (size_t i = 0; i < batch->count; i++) {
		batch_look_ahead(batch, i);

		struct sched_step *step = sched_steps_add(steps, &pass->events, batch->items[i]);

		if (step && wants_stack(pass, step))
			sched_steps_add_stack(steps, step, &pass->views[worker],
					      pass->turns.options->max_stack);
	}
}

static bool follow_steps(void *context, unsigned worker, UNUSED const struct batch *batch)
{
	struct pass *pass = context;
	const struct sched_steps *steps = &pass->workers[worker];

	vector_each(step, &steps->list)
		if (!turns_take(&pass->turns, step, steps->names.items))
			return false;
	return true;
}

/** The whole recording is read, since a turn in the window may have begun outside it. */
static struct error *run_workers(struct pass *pass, const struct replay *replay)
{
	AUTO_FREE struct sched_steps *workers = xcalloc(replay->jobs, sizeof(*workers));
	const struct filter everything = { 0 };

	pass->workers = workers;
	if (pass->turns.options->max_stack && replay_has_stacks(replay))
		pass->views =
			sample_views_new(replay, &everything, NULL,
					 (struct sample_needs){ .stacks = true, .symbols = true });

	struct error *error =
		ordered_stream_run(replay, &(struct window){ 0 },
				   &(struct ordered_consumer){ SCHED_RECORDS, pass, make_steps,
							       .finish = follow_steps });

	if (pass->views) {
		sample_views_warn(pass->views);
		sample_views_free(pass->views);
	}
	for (unsigned i = 0; i < replay->jobs; i++) {
		vector_fini(&workers[i].list);
		vector_fini(&workers[i].names);
	}
	return error;
}

static const char *cure_for_gaps(const struct pass *pass, const struct recording *recording)
{
	bool has_wakeups =
		pass->events.recorded & (1 << SCHED_STEP_WAKING | 1 << SCHED_STEP_WAKEUP);

	if (has_wakeups && (pass->turns.sees_idle || recording->record_counts[PERF_RECORD_SWITCH]))
		return "only a recording of all CPUs, as by 'perf sched record', has every wake-up";
	return "record with '" SCHED_RECORD_LINE "'";
}

static void warn(const struct pass *pass, const struct replay *replay)
{
	const struct scheduling *schedule = pass->turns.schedule;
	const struct recording *recording = replay->recording;
	uint64_t doubtful = pass->turns.doubtful_turns;
	AUTO_FREE char *cure =
		recording->lost_records ? recording_cure_for_losses(recording) : NULL;

	if (!(pass->events.sampled >> SCHED_STEP_SWITCH & 1))
		WARN(replay->diagnostics, "no-samples", 1, .input = recording->path);
	else if (!schedule->switches)
		WARN(replay->diagnostics, "nothing-selected", 1);
	else if (doubtful * 100 > schedule->switches || (doubtful && cure))
		WARN(replay->diagnostics, "wall-unknown/turns",
		     (double)doubtful / (double)schedule->switches, .input = recording->path,
		     .count = doubtful, .total = schedule->switches,
		     .cure = cure ?: cure_for_gaps(pass, recording));
}

struct error *scheduling_check(const struct answer *answer)
{
	const struct recording *recording = answer->replay.recording;
	AUTO(trace_table_fini) struct trace_table events;
	const char *lack = "sched:sched_switch";

	sched_steps_find_events(&events, recording);
	for (size_t i = 0; i < events.of_event.count; i++) {
		const struct attr *attr = &recording->events.items[i].attr;

		if (!events.of_event.items[i].format ||
		    events.of_event.items[i].row != SCHED_STEP_SWITCH)
			continue;
		if (attr->sample_type & PERF_SAMPLE_TIME && attr->sample_period <= 1 &&
		    !attr_has(attr, ATTR_FREQ))
			return NULL;
		lack = "sample with a time for each sched:sched_switch";
	}
	return error_new("%s has no %s; record with '" SCHED_RECORD_LINE "', " TRACEPOINTS_NEED,
			 recording->path, lack);
}

struct error *scheduling_measure(struct scheduling *schedule, const struct answer *answer,
				 const struct sched_options *options)
{
	struct pass pass = { .turns = { schedule, answer, .options = options } };

	sched_steps_find_events(&pass.events, answer->replay.recording);
	pass.turns.has_migrations = pass.events.recorded >> SCHED_STEP_MIGRATE & 1;

	struct error *error = losses_find(&answer->replay, &pass.turns.losses)
				      ?: run_workers(&pass, &answer->replay);

	if (!error) {
		turns_finish(&pass.turns);
		warn(&pass, &answer->replay);
	}
	turns_fini(&pass.turns);
	trace_table_fini(&pass.events);
	return error;
}

void scheduling_fini(struct scheduling *schedule)
{
	vector_fini(&schedule->threads);
	vector_fini(&schedule->cpus);
}

static int compare_threads(const void *left, const void *right, void *context)
{
	const struct sched_thread *threads = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return COMPARE(threads[a].tid, threads[b].tid) ?: COMPARE(a, b);
}

void scheduling_list_threads(const struct scheduling *schedule, struct u32_vector *numbers)
{
	vector_each(thread, &schedule->threads)
		if (thread->turns && !thread->is_idle)
			vector_push(numbers, thread->number);
	vector_sort(numbers, compare_threads, schedule->threads.items);
}

double durations_spread(const struct durations *durations)
{
	double count = (double)durations->count, total = (double)durations->total_ns;

	if (durations->count < 2 || !durations->total_ns)
		return 0;

	double variance = fmax(durations->squares - total * total / count, 0) / (count - 1);

	return 100 * sqrt(variance / count) / (total / count);
}
