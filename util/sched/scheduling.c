#include "util/sched/scheduling.h"

#include <math.h>

#include "util/replay/ordered_stream.h"
#include "util/sched/losses.h"
#include "util/sched/turns.h"

enum {
	FETCH_LEAD = 8
};

struct pass {
	struct trace_table events;
	struct turns turns;
	struct sched_stacks *workers;
	struct sample_view *views;  // NULL without stacks
};

static bool wants_stack(const struct pass *pass, const union record *record)
{
	const struct recording *recording = pass->turns.answer->replay.recording;
	struct sched_step step;

	// The idle thread's is always the same.
	return sched_step_read(&step, &pass->events, record) &&
	       step.values.row == SCHED_STEP_SWITCH && step.values.numbers[STEP_HOST_TID] &&
	       event_has_stacks(&recording->events.items[record->head.event]);
}

static void name_stacks(void *context, unsigned worker, const struct batch *batch)
{
	const struct pass *pass = context;
	struct sched_stacks *stacks = &pass->workers[worker];

	stacks->ends.count = stacks->names.count = 0;
	for (size_t i = 0; pass->views && i < batch->count; i++) {
		batch_look_ahead(batch, i);
		if (wants_stack(pass, batch->items[i]))
			sched_stacks_add(stacks, &batch->items[i]->sample, &pass->views[worker],
					 pass->turns.options->max_stack);
		vector_push(&stacks->ends, stacks->names.count);
	}
}

/**
 * As batch_look_ahead(), but only for the few lines that a step is read from. Unless it is inlined
 * early, gcc finds that it has no effect, and drops the call.
 */
__attribute__((always_inline)) static inline void fetch_ahead(const struct batch *batch,
							      size_t position)
{
	if (position + 2 * FETCH_LEAD >= batch->count)
		return;

	const union record *far = batch->items[position + 2 * FETCH_LEAD];
	const union record *near = batch->items[position + FETCH_LEAD];

	__builtin_prefetch(&far->head);
	__builtin_prefetch(&far->head.cpu);
	__builtin_prefetch(&far->sample.raw_size);
	if (near->head.type == PERF_RECORD_SAMPLE && near->sample.raw_size) {
		__builtin_prefetch(near->sample.raw);
		__builtin_prefetch(near->sample.raw + near->sample.raw_size - 1);
	}
}

/** Reading a step costs less than handing it over from the parallel part would. */
static bool follow_steps(void *context, unsigned worker, const struct batch *batch)
{
	struct pass *pass = context;
	const struct sched_stacks *stacks = &pass->workers[worker];
	struct sched_step step = { 0 };

	for (size_t i = 0; i < batch->count; i++) {
		fetch_ahead(batch, i);
		if (stacks->names.count) {
			size_t first = i ? stacks->ends.items[i - 1] : 0;

			step.stack = (struct sched_stack){ stacks->names.items + first,
							   stacks->ends.items[i] - first };
		}
		if (sched_step_read(&step, &pass->events, batch->items[i]) &&
		    !turns_take(&pass->turns, &step))
			return false;
	}
	return true;
}

/** The whole recording is read, since a turn in the window may have begun outside it. */
static struct error *run_workers(struct pass *pass, const struct replay *replay)
{
	AUTO_FREE struct sched_stacks *workers = xcalloc(replay->jobs, sizeof(*workers));
	const struct filter everything = { 0 };

	pass->workers = workers;
	if (pass->turns.options->max_stack && replay_has_stacks(replay))
		pass->views =
			sample_views_new(replay, &everything, NULL,
					 (struct sample_needs){ .stacks = true, .symbols = true });

	struct error *error =
		ordered_stream_run(replay, &(struct window){ 0 },
				   &(struct ordered_consumer){ SCHED_RECORDS, pass, name_stacks,
							       .finish = follow_steps });

	if (pass->views) {
		sample_views_warn(pass->views);
		sample_views_free(pass->views);
	}
	for (unsigned i = 0; i < replay->jobs; i++) {
		vector_fini(&workers[i].ends);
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
