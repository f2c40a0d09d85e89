#include "util/bench/thread_times.h"

#include <math.h>
#include <sched.h>

#include "util/replay/ordered_stream.h"

// So long after a thread has ended, the one that waited for it is taken to be waiting for a CPU.
#define WAKING_NS (NS_PER_SECOND / 10)

enum thread_state {
	BLOCKED,  // a wake-up leaves no record, so this lasts until the thread runs
	RUNNABLE,
	RUNNING,
};

struct thread {
	enum thread_state state;
	uint64_t path_ns;  // the longest chain of work that leads to where it is
};

struct side_clock {
	struct u64_map positions;  // by tid
	VECTOR(struct thread) threads;
	struct u32_vector running;  // positions
	uint64_t runnable, last_ns;
	uint64_t work_ns, path_ns;  // of all threads: the sum, and the longest
	size_t next_stop;
	bool is_waking;
};

struct walk {
	struct pair *pair;
	struct layout_shuffler *shuffler;
	struct side_clock clocks[2];
};

static void advance(struct walk *walk, int side, uint64_t time_ns)
{
	struct side_clock *clock = &walk->clocks[side];
	struct pair_run *run = &walk->pair->runs[side];
	uint64_t passed = clock->last_ns && time_ns > clock->last_ns ? time_ns - clock->last_ns : 0;

	clock->last_ns = time_ns;
	if (!clock->runnable && !(clock->is_waking && passed < WAKING_NS))
		run->waiting_ns += passed;
	run->running_ns += clock->running.count ? passed : 0;
	vector_each(position, &clock->running) {
		clock->work_ns += passed;
		clock->path_ns =
			max_u64(clock->path_ns, clock->threads.items[*position].path_ns += passed);
	}
}

static struct thread *find_thread(struct side_clock *clock, int32_t tid)
{
	uint32_t position =
		u64_map_intern(&clock->positions, &(struct u64_pair){ .key = (uint32_t)tid });

	vector_resize(&clock->threads, clock->positions.count);
	return &clock->threads.items[position];
}

static void set_state(struct side_clock *clock, int32_t tid, enum thread_state state)
{
	struct thread *thread = find_thread(clock, tid);
	uint32_t position = thread - clock->threads.items;
	size_t kept = 0;

	vector_each(other, &clock->running)
		if (*other != position)
			clock->running.items[kept++] = *other;
	clock->running.count = kept;
	if (state == RUNNING)
		vector_push(&clock->running, position);
	// Who woke it is not recorded, so it is taken to have waited for the one furthest ahead.
	if (thread->state == BLOCKED)
		thread->path_ns = clock->path_ns;
	clock->runnable += (state != BLOCKED) - (thread->state != BLOCKED);
	thread->state = state;
}

static bool is_stopped(struct walk *walk, int side, uint64_t time_ns)
{
	const struct intervals *stops = &walk->pair->runs[side].stops_ns;
	size_t *next = &walk->clocks[side].next_stop;

	while (*next < stops->count && stops->items[*next].last < time_ns)
		++*next;
	return *next < stops->count && stops->items[*next].first <= time_ns;
}

/** Stopping a side wakes each of its threads and blocks it again, which must leave no trace. */
static enum thread_state state_after_switch(struct walk *walk, int side,
					    const struct record_head *head)
{
	bool was_blocked = find_thread(&walk->clocks[side], head->tid)->state == BLOCKED;
	bool is_forced = is_stopped(walk, side, head->time_ns);

	if (is_forced && was_blocked)
		return BLOCKED;
	if (!(head->misc & PERF_RECORD_MISC_SWITCH_OUT))
		return RUNNING;
	return is_forced || head->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? RUNNABLE : BLOCKED;
}

static void add_thread(struct side_clock *clock, const struct sideband *fork)
{
	uint64_t path_ns = find_thread(clock, fork->task.parent_tid)->path_ns;

	set_state(clock, fork->tid, RUNNABLE);
	find_thread(clock, fork->tid)->path_ns = path_ns;
}

static void take(struct walk *walk, const struct sideband *record)
{
	const struct record_head *head = &record->head;
	int32_t pid = head->type == PERF_RECORD_FORK   ? record->task.parent_pid
		      : head->type == PERF_RECORD_EXIT ? record->pid
						       : head->pid;
	int side = (int)u64_map_get(&walk->pair->side_of_pid, (uint32_t)pid, NO_SIDE);

	if (side == NO_SIDE || head->time_ns < walk->pair->runs[side].start_ns)
		return;
	advance(walk, side, head->time_ns);
	walk->clocks[side].is_waking = head->type == PERF_RECORD_EXIT;
	switch (head->type) {
	case PERF_RECORD_SWITCH:
		set_state(&walk->clocks[side], head->tid, state_after_switch(walk, side, head));
		break;
	case PERF_RECORD_FORK:
		*u64_map_at(&walk->pair->side_of_pid, (uint32_t)record->pid) = side;
		add_thread(&walk->clocks[side], record);
		break;
	case PERF_RECORD_EXIT:
		set_state(&walk->clocks[side], record->tid, BLOCKED);
		break;
	default:
		if (*record->name == '/')
			layout_note_file(walk->shuffler, side, walk->pair->runs[side].variant,
					 record->name);
	}
}

static bool take_batch(void *context, UNUSED unsigned worker, const struct batch *batch)
{
	vector_each(record, batch)
		take(context, &(*record)->sideband);
	return true;
}

/** Two at the least, so that lost parallelism shows on a machine with one. */
static uint64_t count_cpus(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? CPU_SETSIZE
							 : max_u64(CPU_COUNT(&cpus), 2);
}

struct error *thread_times_read(struct pair *pair, const struct replay *replay,
				struct layout_shuffler *shuffler)
{
	const struct recording *recording = replay->recording;
	struct walk walk = { .pair = pair, .shuffler = shuffler };
	struct ordered_consumer consumer = { RECORD_BIT(PERF_RECORD_SWITCH) |
						     RECORD_BIT(PERF_RECORD_FORK) |
						     RECORD_BIT(PERF_RECORD_EXIT) |
						     RECORD_BIT(PERF_RECORD_MMAP2),
					     &walk, .finish = take_batch };

	for (int side = BASE; side <= CANDIDATE; side++)
		if (pair->runs[side].command)
			*u64_map_at(&pair->side_of_pid, pair->runs[side].pid) = side;

	struct error *error = ordered_stream_run(replay, &(struct window){ 0 }, &consumer);

	for (int side = BASE; side <= CANDIDATE; side++) {
		struct side_clock *clock = &walk.clocks[side];
		struct pair_run *run = &pair->runs[side];

		run->parallelism = fmin((double)(clock->work_ns + 1) / (double)(clock->path_ns + 1),
					(double)count_cpus());
		run->critical_path_ns = (uint64_t)((double)run->end.cpu_ns / run->parallelism);
		u64_map_fini(&clock->positions);
		vector_fini(&clock->threads);
		vector_fini(&clock->running);
	}
	pair->has_kernel = !attr_has(&recording->events.items[0].attr, ATTR_EXCLUDE_KERNEL);
	// A full buffer leaves a LOST record. Some kernels count a few samples as lost in any case.
	pair->has_losses = recording->lost_records || recording->incomplete ||
			   recording->events.items[0].lost_samples >
				   100 + recording->record_counts[PERF_RECORD_SAMPLE] / 20;
	return error;
}
