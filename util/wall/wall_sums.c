#include "util/wall/wall_sums.h"

#include <inttypes.h>

enum {
	// Fine slices of a long sleep would otherwise make any number of entries from two records.
	MOST_SLICES = 1000,
	MOST_UNSAMPLED_TURNS = 1 << 14,
	SLIGHT_FACTOR = 20,
	IDLE_FACTOR = 10,  // a thread that ran so many times less than another is only housekeeping
};

/** What an amount on a path is. It stands in the place of its entry's event. */
enum amount {
	AMOUNT_AWAY,
	AMOUNT_RUNNING,
	AMOUNT_SAMPLED,
};

#define COUNT_BIT (UINT64_C(1) << 63)  // in a key of the paths: the amount is a count of samples

static enum wall_view view_of(const struct wall_sums *sums)
{
	return sums->entries->request->wall;
}

static bool wants_path(const struct wall_sums *sums)
{
	return view_of(sums) >= WALL_PATH && sums->entries->states->events->has[STEP_WAKE];
}

static struct summed_thread *thread_at(struct wall_sums *sums, uint32_t number)
{
	if (number >= sums->threads.count)
		vector_resize(&sums->threads, number + 1);
	return &sums->threads.items[number];
}

static struct interval clip(struct interval time, const struct interval *range)
{
	uint64_t first = max_u64(time.first, range->first);

	return (struct interval){ first, max_u64(first, min_u64(time.last, range->last)) };
}

static uint64_t length(struct interval time)
{
	return time.last - time.first;
}

static uint64_t length_in_window(const struct wall_sums *sums, struct interval time)
{
	uint64_t ns = 0;

	vector_each(range, &sums->window->times_ns)
		ns += length(clip(time, range));
	return ns;
}

static bool is_on_chosen_cpu(const struct wall_sums *sums, int32_t cpu)
{
	return intervals_touch(&sums->window->cpus, (uint32_t)cpu, (uint32_t)cpu);
}

static void add_weight(struct wall_sums *sums, struct entry entry, uint64_t samples, uint64_t ns)
{
	entry.weight = (struct weight){ samples, ns };
	wall_entries_add(sums->entries, entry);
}

/** @samples is what the next piece counts as. */
static void add_slices(struct wall_sums *sums, struct entry entry, struct interval rest,
		       uint64_t *samples)
{
	uint64_t slice_ns = max_u64(sums->entries->request->time_quantum_ns, 1);
	uint64_t more_ns = length(rest) / slice_ns / MOST_SLICES * slice_ns;
	labels_id labels = entry.labels;

	while (length(rest)) {
		uint64_t start_ns = rest.first - rest.first % slice_ns;
		uint64_t ns = slice_ns == 1 ? length(rest)
					    : min_u64(slice_ns - rest.first % slice_ns + more_ns,
						      length(rest));

		entry.labels = wall_entry_label(sums->entries, labels, WALL_TIME, start_ns);
		add_weight(sums, entry, *samples, ns);
		// A timeline of whole stretches has as many samples as a profile without times.
		*samples = slice_ns > 1 || !sums->entries->timeline.timeline;
		rest.first += ns;
	}
}

/** Adds as much of the @times as lies in the window. */
static void add_times(struct wall_sums *sums, struct entry entry, const struct interval *times,
		      size_t count)
{
	uint64_t ns = 0, samples = 1;

	for (const struct interval *time = times; time < times + count; time++) {
		if (sums->entries->labels[WALL_TIME] < 0)
			ns += length_in_window(sums, *time);
		else
			vector_each(range, &sums->window->times_ns)
				add_slices(sums, entry, clip(*time, range), &samples);
	}
	if (ns)
		add_weight(sums, entry, 1, ns);
}

static void add_to_path(struct wall_sums *sums, uint32_t thread, struct entry entry,
			enum amount amount, uint64_t ns)
{
	entry.event = amount;

	uint64_t key = (uint64_t)thread << 32 | entry_table_intern(&sums->path_entries, &entry);

	paths_add(&sums->paths, thread, key, ns);
	if (amount != AMOUNT_RUNNING)
		paths_add(&sums->paths, thread, key | COUNT_BIT, 1);
}

static void add_unsampled(struct wall_sums *sums, uint32_t number)
{
	struct summed_thread *thread = thread_at(sums, number);
	struct wall_stretch stretch = {
		number, STATE_RUNNING,
		.place.labels = sums->entries->states->threads.items[number].labels
	};

	if (thread->unsampled.count)
		add_times(sums, wall_entry_of(sums->entries, &stretch), thread->unsampled.items,
			  thread->unsampled.count);
	thread->unsampled.count = thread->unsampled_ns = 0;
}

static void keep_running_time(struct wall_sums *sums, uint32_t number, struct interval time)
{
	struct summed_thread *thread = thread_at(sums, number);

	if (thread->unsampled.count && vector_last(&thread->unsampled).last == time.first)
		vector_last(&thread->unsampled).last = time.last;
	else
		vector_push(&thread->unsampled, time);
	thread->unsampled_ns += length(time);
	if (!sums->entries->states->events->clock ||
	    thread->unsampled.count == MOST_UNSAMPLED_TURNS)
		add_unsampled(sums, number);
}

/** When the main thread of the process of thread @number exited; or UINT64_MAX. */
static uint64_t exit_of_leader(const struct wall_sums *sums, uint32_t number)
{
	const struct thread_states *states = sums->entries->states;
	uint32_t pid = (uint32_t)states->threads.items[number].pid;

	return states->threads.items[u64_map_get(&states->thread_of_tid, pid, 0)].exit_ns
		       ?: UINT64_MAX;
}

static void take_stretch(void *context, const struct wall_stretch *stretch)
{
	struct wall_sums *sums = context;
	struct summed_thread *thread = thread_at(sums, stretch->thread);
	struct interval time = { stretch->start_ns, stretch->end_ns };
	bool is_running = stretch->state == STATE_RUNNING;

	if (!view_of(sums) ||
	    (view_of(sums) == WALL_OFF_CPU && (is_running || stretch->cause == CAUSE_LOST)))
		return;
	sums->state_ns[stretch->state] += length(time);
	sums->lost_ns += stretch->cause == CAUSE_LOST ? length(time) : 0;
	sums->futex_ns += stretch->cause == CAUSE_FUTEX ? length(time) : 0;
	if (!is_running && !stretch->place.leaf.n && stretch->cause < CAUSE_NEW)
		sums->stackless_ns += length(time);
	if (!is_on_chosen_cpu(sums, stretch->cpu))
		return;

	uint64_t path_ns =
		wants_path(sums)
			? length_in_window(sums, clip(time, &(struct interval){ thread->path_ns,
										UINT64_MAX }))
			: 0;
	struct entry entry =
		is_running && !path_ns ? stretch->place : wall_entry_of(sums->entries, stretch);

	if (path_ns)
		add_to_path(sums, stretch->thread, entry, is_running ? AMOUNT_RUNNING : AMOUNT_AWAY,
			    path_ns);
	if (stretch->state >= STATE_SLEEPING && thread->woken_ns <= time.first)
		thread->nap = time;
	if (path_ns && is_running) {
		thread->ran_ns = time.last;
		thread->running_ns += path_ns;
	}
	if (path_ns && (is_running || stretch->state == STATE_SLEEPING))
		thread->outlived_ns +=
			length(clip(time, &(struct interval){ exit_of_leader(sums, stretch->thread),
							      UINT64_MAX }));
	if (view_of(sums) == WALL_PATH)
		return;
	if (is_running)
		keep_running_time(sums, stretch->thread, time);
	else if (length(time))
		add_times(sums, entry, &time, 1);
	else if (!sums->entries->request->times)  // no thread ever ran, so no time is known to pass
		add_weight(sums, entry, 1, 0);
}

/**
 * A waker holds up the run by no more than the wait. Were every wait followed, one brief meeting at
 * a lock would put all the past of a background thread on the path. So it is not if it is slight
 * beside the waker's last nap, or beside the time for which both threads had gone their own ways.
 */
static bool is_slight(const struct summed_thread *waker, const struct summed_thread *sleeper,
		      struct interval wait, uint64_t start_ns)
{
	uint64_t met_ns = max_u64(max_u64(waker->linked_ns, sleeper->woken_ns), start_ns);
	uint64_t apart_ns = wait.first - min_u64(met_ns, wait.first);
	uint64_t nap_ns = waker->nap.last <= wait.first ? length(waker->nap) : 0;

	return length(wait) < max_u64(apart_ns, nap_ns) / SLIGHT_FACTOR;
}

static void take_handover(void *context, uint32_t cause, uint32_t thread, struct interval wait)
{
	struct wall_sums *sums = context;

	if (!wants_path(sums) || wait.last > vector_last(&sums->window->times_ns).last)
		return;
	thread_at(sums, max_u64(cause, thread));

	struct summed_thread *waker = thread_at(sums, cause), *sleeper = thread_at(sums, thread);

	if (!is_slight(waker, sleeper, wait, sums->entries->states->span_ns.first)) {
		paths_hand_over(&sums->paths, cause, thread);
		sleeper->path_ns = sleeper->linked_ns = waker->linked_ns = wait.last;
		sleeper->nap = waker->nap = (struct interval){ 0 };
	}
	sleeper->woken_ns = wait.last;
}

struct state_listener wall_sums_listener(struct wall_sums *sums)
{
	return (struct state_listener){ sums, take_stretch, take_handover };
}

/** Marks the earliest of the thread's running time as not sampled, until @kept_ns are left. */
static void trim_unsampled(struct wall_sums *sums, uint32_t number, uint64_t kept_ns,
			   struct intervals *kept)
{
	struct intervals *times = &thread_at(sums, number)->unsampled;

	while (kept_ns && times->count) {
		struct interval *last = &vector_last(times);
		uint64_t ns = min_u64(kept_ns, length(*last));

		vector_push(kept, (struct interval){ last->last - ns, last->last });
		kept_ns -= ns;
		last->last -= ns;
		times->count -= !length(*last);
	}
	add_unsampled(sums, number);
}

void wall_sums_add_sample(struct wall_sums *sums, uint32_t number, const struct step *step)
{
	struct summed_thread *thread = thread_at(sums, number);
	struct entry entry =
		wall_entry_of(sums->entries, &(struct wall_stretch){ number, STATE_RUNNING,
								     .place = step->entry });
	uint64_t period = step->entry.weight.period;

	if (wants_path(sums) && is_on_chosen_cpu(sums, step->cpu) &&
	    intervals_touch(&sums->window->times_ns, step->time_ns, step->time_ns))
		add_to_path(sums, number, entry, AMOUNT_SAMPLED, period);
	// Timers are late at times, which a quarter more allows for.
	thread->spare_ns = event_is_clock(sums->entries->states->events->clock)
				   ? thread->spare_ns + period + period / 4
				   : thread->unsampled_ns;
	if (thread->unsampled_ns > thread->spare_ns) {
		AUTO_VECTOR struct intervals kept = { 0 };

		trim_unsampled(sums, number, thread->spare_ns, &kept);
		add_times(sums, entry, kept.items, kept.count);
		thread->spare_ns = 0;
		return;
	}
	if (thread->unsampled.count)
		add_times(sums, entry, thread->unsampled.items, thread->unsampled.count);
	thread->spare_ns = min_u64(thread->spare_ns - thread->unsampled_ns, 8 * period);
	thread->unsampled.count = thread->unsampled_ns = 0;
}

/** It is dated by the return of its thread; or it is a sum, with no time and no CPU. */
void wall_sums_add_absence(struct wall_sums *sums, const struct step *step)
{
	const struct request *request = sums->entries->request;
	uint64_t ns = step->entry.weight.period, end_ns = max_u64(step->time_ns, ns);
	struct wall_stretch sleep = { .state = STATE_SLEEPING,
				      .cause = step->cause,
				      .start_ns = end_ns - ns,
				      .end_ns = end_ns,
				      .cpu = step->cpu,
				      .place = step->entry };

	if (!ns)
		return;
	if (time_is_real(step->time_ns)) {
		take_stretch(sums, &sleep);
		return;
	}
	sums->state_ns[STATE_SLEEPING] += ns;
	sums->stackless_ns += step->entry.leaf.n ? 0 : ns;
	sums->totals_ns += ns;
	if (!request->times && !request->cpus)
		add_weight(sums, wall_entry_of(sums->entries, &sleep), 1, ns);
}

/** The process that perf started, or 0. */
static int32_t find_workload(const struct recording *recording)
{
	vector_each(record, &recording->sideband)
		if (is_workload_record(record))
			return record->pid;
	return 0;
}

/** When main() returns, the other threads run once more, but only to die. Nobody waited for them.
 */
static bool was_killed(const struct wall_sums *sums, uint32_t number)
{
	const struct summed_thread *thread = &sums->threads.items[number];
	uint64_t exit_ns = exit_of_leader(sums, number);

	return thread->ran_ns > exit_ns &&
	       thread->outlived_ns <
		       (exit_ns - sums->entries->states->span_ns.first) / SLIGHT_FACTOR;
}

/** The threads in which the path may end: that asked for, the workload's, or all but idle ones. */
static bool may_end_path(const struct wall_sums *sums, uint32_t number, int32_t workload,
			 uint64_t least_ns)
{
	const struct followed_thread *thread = &sums->entries->states->threads.items[number];
	uint64_t tid = sums->entries->request->path_tid;

	if (tid)
		return (uint64_t)thread->tid == tid;
	if (was_killed(sums, number))
		return false;
	return workload ? thread->pid == workload
			: sums->threads.items[number].running_ns >= least_ns;
}

/** Of those, the one that ran last; or 0. */
static uint32_t find_last_thread(const struct wall_sums *sums)
{
	const struct summed_thread *threads = sums->threads.items;
	int32_t workload = find_workload(sums->entries->replay->recording);
	bool has_workload = false;
	uint64_t most_ns = 0;
	uint32_t last = 0;

	for (uint32_t number = 1; number < sums->threads.count; number++) {
		if (!was_killed(sums, number))
			most_ns = max_u64(most_ns, threads[number].running_ns);
		has_workload |= threads[number].running_ns &&
				sums->entries->states->threads.items[number].pid == workload;
	}
	for (uint32_t number = 1; number < sums->threads.count; number++)
		if (may_end_path(sums, number, has_workload ? workload : 0,
				 most_ns / IDLE_FACTOR + 1) &&
		    (!last || threads[number].ran_ns >= threads[last].ran_ns))
			last = number;
	return last;
}

static uint32_t thread_of_key(uint64_t key)
{
	return (uint32_t)((key & ~COUNT_BIT) >> 32);
}

/** Shares out each thread's running time on the path among its samples that lie on it. */
static void add_path(struct wall_sums *sums, uint32_t last)
{
	struct share {
		double of[AMOUNT_SAMPLED + 1];
	};
	const struct event *clock = sums->entries->states->events->clock;
	AUTO_FREE struct share *shares = xcalloc(sums->threads.count, sizeof(*shares));
	AUTO(u64_map_fini) struct u64_map amounts = { 0 };

	paths_sum(&sums->paths, last, &amounts);
	vector_each(pair, &amounts)
		if (!(pair->key & COUNT_BIT))
			shares[thread_of_key(pair->key)]
				.of[sums->path_entries.items[(uint32_t)pair->key].event] +=
				(double)pair->value;
	vector_each(pair, &amounts) {
		if (pair->key & COUNT_BIT)
			continue;

		struct entry entry = sums->path_entries.items[(uint32_t)pair->key];
		const double *of = shares[thread_of_key(pair->key)].of;
		double running = of[AMOUNT_RUNNING], sampled = of[AMOUNT_SAMPLED];
		double covered = !sampled					     ? 0
				 : event_is_clock(clock) && sampled * 1.25 < running ? sampled
										     : running;
		double scale = entry.event == AMOUNT_AWAY      ? 1
			       : entry.event == AMOUNT_RUNNING ? 1 - covered / running
							       : covered / (sampled ?: 1);
		uint64_t ns = (uint64_t)((double)pair->value * scale + 0.5);

		entry.event = view_of(sums) == WALL_ALL_AND_PATH;
		if (ns)
			add_weight(sums, entry, u64_map_get(&amounts, pair->key | COUNT_BIT, 1),
				   ns);
	}
}

struct error *wall_sums_finish(struct wall_sums *sums)
{
	for (uint32_t number = 1; number < sums->threads.count; number++)
		add_unsampled(sums, number);
	if (!wants_path(sums))
		return NULL;

	uint32_t last = find_last_thread(sums);

	if (last)
		add_path(sums, last);
	else if (sums->entries->request->path_tid)
		return error_new("--path-to: %s has no thread %" PRIu64,
				 sums->entries->replay->recording->path,
				 sums->entries->request->path_tid);
	return NULL;
}

void wall_sums_fini(struct wall_sums *sums)
{
	vector_each(thread, &sums->threads)
		vector_fini(&thread->unsampled);
	vector_fini(&sums->threads);
	paths_fini(&sums->paths);
	entry_table_fini(&sums->path_entries);
}
