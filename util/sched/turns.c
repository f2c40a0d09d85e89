#include "util/sched/turns.h"

#include "util/sched/losses.h"

#define NO_THREAD UINT32_MAX

enum {
	MOST_CPUS = 8192  // the kernel's own limit
};

/** A time of 0 was not seen. */
struct whereabouts {
	bool is_running, is_new;
	bool was_woken_early;  // as it was about to sleep
	char left_as;
	int32_t last_cpu;
	uint64_t left_ns, ready_ns, arrived_ns;
	uint64_t wait_ns, delay_ns;  // before that arrival
	uint64_t accounted_ns;	     // since it left
};

struct occupancy {
	uint32_t thread, idle_thread;
	bool has_switched;
};

static struct sched_thread *thread_at(const struct turns *turns, uint32_t number)
{
	return &turns->schedule->threads.items[number];
}

static inline void set_comm(struct sched_thread *thread, struct interned name)
{
	if (!name.size || !*(const char *)name.bytes || thread->is_idle)
		return;
	if (name.size >= COMM_SIZE) {
		memcpy(thread->comm.text, name.bytes, COMM_SIZE);
		return;
	}
	thread->comm = (struct comm){ 0 };
	memcpy(thread->comm.text, name.bytes, name.size);
}

/** Names a thread as the side-band does, which knows only those that were followed. */
static void look_up(const struct turns *turns, struct sched_thread *thread, struct moment moment)
{
	struct task task =
		machine_task(turns->answer->replay.machine, thread->pid, thread->tid, moment);

	if (!task.name)
		return;
	thread->pid = (int32_t)u64_map_get(&turns->pid_of_tid, (uint32_t)thread->tid,
					   (uint32_t)thread->pid);
	thread->is_followed = true;
	set_comm(thread, (struct interned){ task.name, strlen(task.name) });
}

static uint32_t add_thread(struct turns *turns, struct sched_thread thread)
{
	thread.number = (uint32_t)turns->schedule->threads.count;
	thread.parent = -1;
	vector_push(&turns->schedule->threads, thread);
	vector_push(&turns->whereabouts, (struct whereabouts){ .last_cpu = -1 });
	return thread.number;
}

static uint32_t intern_cpu(struct turns *turns, int32_t cpu)
{
	uint32_t position =
		u64_map_intern(&turns->position_of_cpu, &(struct u64_pair){ .key = (uint32_t)cpu });

	if (position == turns->occupancies.count) {
		struct sched_thread idle = { .comm = { "swapper" }, .is_idle = true };

		vector_push(&turns->schedule->cpus, (struct sched_cpu){ .cpu = cpu });
		vector_push(
			&turns->occupancies,
			(struct occupancy){ NO_THREAD, .idle_thread = add_thread(turns, idle) });
	}
	return position;
}

static inline uint32_t find_cpu(struct turns *turns, int32_t cpu)
{
	struct turns_memo *memo = &turns->cpu_memos[(uint32_t)cpu % TURNS_MEMO_SIZE];

	if (unlikely(!memo->value || memo->key != (uint32_t)cpu))
		*memo = (struct turns_memo){ (uint32_t)cpu, 1 + intern_cpu(turns, cpu) };
	return memo->value - 1;
}

static uint32_t intern_thread(struct turns *turns, uint32_t host_tid, struct moment moment)
{
	uint64_t *slot = u64_map_at(&turns->thread_of_host_tid, host_tid);

	if (!*slot) {
		*slot = 1 + add_thread(turns, (struct sched_thread){ .pid = -1,
								     .tid = (int32_t)host_tid });
		if (!turns->is_in_namespace)
			look_up(turns, &vector_last(&turns->schedule->threads), moment);
	}
	return (uint32_t)*slot - 1;
}

static inline uint32_t find_thread(struct turns *turns, uint32_t host_tid,
				   const struct record_head *head)
{
	struct turns_memo *memo = &turns->thread_memos[host_tid % TURNS_MEMO_SIZE];

	if (!host_tid) {
		uint32_t cpu = find_cpu(turns, head->cpu);

		return turns->occupancies.items[cpu].idle_thread;
	}
	if (unlikely(!memo->value || memo->key != host_tid))
		*memo = (struct turns_memo){ host_tid,
					     1 + intern_thread(turns, host_tid, head->moment) };
	return memo->value - 1;
}

/** Whoever has this id next is another thread. */
static void forget_thread(struct turns *turns, uint32_t host_tid)
{
	*u64_map_at(&turns->thread_of_host_tid, host_tid) = 0;
	turns->thread_memos[host_tid % TURNS_MEMO_SIZE].value = 0;
}

static uint32_t number_of(const struct sched_step *step, size_t position)
{
	return (uint32_t)step->values.numbers[position];
}

/** The thread in which the step's tracepoint fired. */
static inline uint32_t find_actor(struct turns *turns, const struct sched_step *step)
{
	const struct record_head *head = &step->record->head;
	uint32_t number = find_thread(turns, number_of(step, STEP_HOST_TID), head);
	struct sched_thread *thread = thread_at(turns, number);

	// A thread that has exited, or is outside the namespace, has no ids in its samples.
	if (head->tid <= 0 || thread->is_idle)
		return number;
	thread->pid = head->pid;
	if (thread->tid != head->tid) {
		thread->tid = head->tid;
		turns->is_in_namespace = true;
		*u64_map_at(&turns->host_tid_of_tid, (uint32_t)head->tid) =
			number_of(step, STEP_HOST_TID);
	}
	return number;
}

static inline uint32_t find_other(struct turns *turns, const struct sched_step *step)
{
	uint32_t number =
		find_thread(turns, number_of(step, STEP_OTHER_HOST_TID), &step->record->head);

	set_comm(thread_at(turns, number), step->values.strings[STEP_OTHER_COMM]);
	return number;
}

static inline bool shows_thread(const struct turns *turns, const struct sched_thread *thread)
{
	const struct filter *filter = &turns->answer->query->filter;

	return !filter->on_task ||
	       filter_shows_task(filter, thread->comm.text, thread->pid, thread->tid);
}

static inline bool shows(const struct turns *turns, uint32_t thread, const struct record_head *head)
{
	return window_holds(&turns->answer->window, head) &&
	       shows_thread(turns, thread_at(turns, thread));
}

static bool announce(const struct turns *turns, const struct sched_event *event)
{
	return !turns->options->observe || turns->options->observe(turns->options->observer, event);
}

static inline uint64_t time_between(const struct turns *turns, uint64_t from_ns, uint64_t to_ns)
{
	return !from_ns || to_ns < from_ns ||
			       (turns->losses.count && losses_touch(&turns->losses, from_ns, to_ns))
		       ? UNKNOWN_NS
		       : to_ns - from_ns;
}

static void add_delay(struct delays *delays, uint64_t delay_ns, uint64_t end_ns)
{
	if (delay_ns == UNKNOWN_NS) {
		delays->unknown_count++;
		return;
	}
	if (!delays->count++ || delay_ns > delays->max_ns) {
		delays->max_ns = delay_ns;
		delays->max_end_ns = end_ns;
	}
	delays->total_ns += delay_ns;
}

static inline void arrive(struct turns *turns, uint32_t number, const struct record_head *head,
			  uint32_t cpu)
{
	struct whereabouts *where = &turns->whereabouts.items[number];
	struct sched_thread *thread = thread_at(turns, number);

	if (where->is_running)	// it left unseen
		*where = (struct whereabouts){ .last_cpu = where->last_cpu };
	// Only where every wake-up is seen does the lack of a later one show that this was it.
	if (!where->ready_ns && where->was_woken_early && turns->sees_idle)
		where->ready_ns = where->left_ns;
	where->wait_ns = where->is_new ? 0 : time_between(turns, where->left_ns, head->time_ns);
	where->delay_ns = thread->is_idle ? 0 : time_between(turns, where->ready_ns, head->time_ns);
	where->arrived_ns = head->time_ns;
	where->is_running = true;
	where->was_woken_early = false;
	turns->occupancies.items[cpu].thread = number;
	if (shows(turns, number, head))
		add_delay(&thread->delays, where->delay_ns, head->time_ns);
}

static void measure_turn(const struct turns *turns, const struct whereabouts *where,
			 bool was_seen_arriving, struct sched_event *turn)
{
	if (was_seen_arriving) {
		turn->wait_ns = where->wait_ns;
		turn->delay_ns = where->delay_ns;
		turn->run_ns = turn->time_ns - where->arrived_ns;
		return;
	}

	// The kernel's own account gives the length of the run, but its start too roughly for a
	// delay.
	uint64_t whole_ns = time_between(turns, where->is_new ? where->ready_ns : where->left_ns,
					 turn->time_ns);

	turn->wait_ns = turn->delay_ns = turn->run_ns = UNKNOWN_NS;
	if (where->is_running || !where->accounted_ns || whole_ns == UNKNOWN_NS)
		return;
	turn->run_ns = min_u64(where->accounted_ns, whole_ns);
	turn->wait_ns = where->is_new ? 0 : whole_ns - turn->run_ns;
}

/** Cuts the run down to the window. False if nothing of it is left. */
static bool clip(const struct window *window, struct sched_event *turn)
{
	uint64_t end_ns = turn->time_ns, inside_ns = 0, last_ns = 0;
	uint64_t start_ns = turn->run_ns == UNKNOWN_NS ? end_ns : end_ns - turn->run_ns;

	if (!window->times_ns.count)
		return true;
	vector_each(range, &window->times_ns) {
		if (range->last < start_ns || range->first > end_ns)
			continue;
		inside_ns += min_u64(range->last, end_ns) - max_u64(range->first, start_ns);
		last_ns = max_u64(last_ns, min_u64(range->last, end_ns));
	}
	if (turn->run_ns != UNKNOWN_NS)
		turn->run_ns = min_u64(inside_ns, turn->run_ns);
	turn->time_ns = last_ns;
	return last_ns;
}

static void add_run(struct durations *runs, uint64_t run_ns)
{
	runs->min_ns = runs->count++ ? min_u64(runs->min_ns, run_ns) : run_ns;
	runs->max_ns = max_u64(runs->max_ns, run_ns);
	runs->total_ns += run_ns;
	runs->squares += (double)run_ns * (double)run_ns;
}

static void sum_turn(struct turns *turns, struct sched_thread *thread,
		     const struct whereabouts *where, const struct sched_event *turn)
{
	uint64_t start_ns = turn->time_ns - (turn->run_ns == UNKNOWN_NS ? 0 : turn->run_ns);

	turns->span_ns.first =
		turns->schedule->switches++ ? min_u64(turns->span_ns.first, start_ns) : start_ns;
	turns->span_ns.last = max_u64(turns->span_ns.last, turn->time_ns);
	if (!thread->turns++)
		thread->parent = (int32_t)u64_map_get(&turns->parent_of_tid, (uint32_t)thread->tid,
						      UINT32_MAX);
	thread->migrations +=
		!turns->has_migrations && where->last_cpu >= 0 && where->last_cpu != turn->cpu;
	if (turn->run_ns != UNKNOWN_NS)
		add_run(&thread->runs, turn->run_ns);
	if (turn->delay_ns != UNKNOWN_NS)
		thread->delay_ns += turn->delay_ns;
	if (turn->wait_ns != UNKNOWN_NS)
		*(where->left_as == 'R'	  ? &thread->preempted_ns
		  : where->left_as == 'D' ? &thread->blocked_ns
					  : &thread->sleep_ns) += turn->wait_ns;
	turns->doubtful_turns += where->left_ns && !thread->is_idle &&
				 (turn->delay_ns == UNKNOWN_NS || turn->wait_ns == UNKNOWN_NS);
}

static bool take_switch(struct turns *turns, const struct sched_step *step)
{
	const struct record_head *head = &step->record->head;
	const struct window *window = &turns->answer->window;
	uint32_t cpu = find_cpu(turns, head->cpu);
	uint32_t number = find_actor(turns, step), next = find_other(turns, step);
	struct sched_thread *thread = thread_at(turns, number);
	struct whereabouts *where = &turns->whereabouts.items[number];
	struct occupancy *occupancy = &turns->occupancies.items[cpu];
	uint32_t priority = number_of(step, STEP_PRIORITY);
	// Kernels differ in which higher bit marks a preemption.
	char state = "SDTtXZPIR"[__builtin_ctz(number_of(step, STEP_STATE) | 0x100)];
	struct sched_event turn = { SCHED_TURN,
				    head->time_ns,
				    head->cpu,
				    thread,
				    thread_at(turns, next),
				    .priority = (int32_t)priority,
				    .state = thread->is_idle ? 'I' : state,
				    .stack = step->stack.names,
				    .depth = step->stack.depth };
	bool was_seen_arriving = occupancy->thread == number && where->is_running &&
				 where->arrived_ns <= head->time_ns;
	bool goes_on = true;

	set_comm(thread, step->values.strings[STEP_COMM]);
	thread->is_followed = occupancy->has_switched = true;
	turns->sees_idle |= thread->is_idle;
	measure_turn(turns, where, was_seen_arriving, &turn);
	if (!was_seen_arriving && where->left_ns && shows(turns, number, head))
		thread->delays.unknown_count++;
	if (shows_thread(turns, thread) &&
	    intervals_touch(&window->cpus, (uint32_t)head->cpu, (uint32_t)head->cpu) &&
	    intervals_touch(&turns->options->priorities, priority, priority) &&
	    clip(window, &turn)) {
		sum_turn(turns, thread, where, &turn);
		goes_on = announce(turns, &turn);
	}
	*where = (struct whereabouts){ .was_woken_early =
					       was_seen_arriving && where->was_woken_early,
				       .left_as = state,
				       .last_cpu = head->cpu,
				       .left_ns = head->time_ns,
				       .ready_ns = state == 'R' ? head->time_ns : 0 };
	if (number_of(step, STEP_HOST_TID) && (state == 'X' || state == 'Z'))
		forget_thread(turns, number_of(step, STEP_HOST_TID));
	arrive(turns, next, head, cpu);
	return goes_on;
}

/** Announces what one thread did to @other, if either is shown. */
static bool announce_act(struct turns *turns, const struct sched_step *step, uint32_t other,
			 enum sched_event_kind kind)
{
	const struct record_head *head = &step->record->head;
	uint32_t actor = find_actor(turns, step);

	if (head->tid > 0)
		look_up(turns, thread_at(turns, actor), head->moment);
	if (!shows(turns, actor, head) && !shows(turns, other, head))
		return true;
	return announce(turns,
			&(struct sched_event){ kind, head->time_ns, head->cpu,
					       thread_at(turns, actor), thread_at(turns, other),
					       (int32_t)number_of(step, STEP_FROM_CPU),
					       .to_cpu = (int32_t)number_of(step, STEP_TO_CPU) });
}

static bool take_wakeup(struct turns *turns, const struct sched_step *step)
{
	uint32_t number = find_other(turns, step);
	uint64_t time_ns = step->record->head.time_ns;

	if (step->values.row == SCHED_STEP_NEW && turns->whereabouts.items[number].left_ns) {
		forget_thread(turns, number_of(step, STEP_OTHER_HOST_TID));
		number = find_other(turns, step);
	}

	struct whereabouts *where = &turns->whereabouts.items[number];

	where->is_new |= step->values.row == SCHED_STEP_NEW;
	if (where->is_running)
		where->was_woken_early = true;
	else if (where->left_as != 'R')
		where->ready_ns = time_ns;  // after an earlier wake-up, it ran unseen
	return !turns->options->wakeups || announce_act(turns, step, number, SCHED_WAKEUP);
}

static bool take_migration(struct turns *turns, const struct sched_step *step)
{
	uint32_t number = find_other(turns, step);

	thread_at(turns, number)->migrations += shows(turns, number, &step->record->head);
	return !turns->options->migrations || announce_act(turns, step, number, SCHED_MIGRATION);
}

static void take_runtime(struct turns *turns, const struct sched_step *step)
{
	uint32_t number = find_other(turns, step);

	turns->whereabouts.items[number].accounted_ns += step->values.numbers[STEP_RUNTIME_NS];
	if (shows(turns, number, &step->record->head))
		thread_at(turns, number)->accounted_ns += step->values.numbers[STEP_RUNTIME_NS];
}

/** A record of --switch-events, which tells of the arrivals that follow other programs' threads. */
static void take_arrival(struct turns *turns, const struct record_head *head)
{
	uint32_t tid = (uint32_t)head->tid;
	uint32_t host_tid = (uint32_t)u64_map_get(&turns->host_tid_of_tid, tid,
						  turns->is_in_namespace ? 0 : tid);

	if (head->tid <= 0 || !host_tid)
		return;

	uint32_t cpu = find_cpu(turns, head->cpu), number = find_thread(turns, host_tid, head);

	if (turns->occupancies.items[cpu].thread != number ||
	    !turns->whereabouts.items[number].is_running)
		arrive(turns, number, head, cpu);
}

bool turns_take(struct turns *turns, const struct sched_step *step)
{
	const struct sideband *record = &step->record->sideband;
	uint32_t cpu;

	switch (step->values.row) {
	case SCHED_STEP_SWITCH:
		return take_switch(turns, step);
	case SCHED_STEP_WAKING:
	case SCHED_STEP_WAKEUP:
	case SCHED_STEP_NEW:
		return take_wakeup(turns, step);
	case SCHED_STEP_MIGRATE:
		return take_migration(turns, step);
	case SCHED_STEP_RUNTIME:
		take_runtime(turns, step);
		break;
	case SCHED_STEP_ARRIVE:
		take_arrival(turns, &record->head);
		break;
	case SCHED_STEP_TASK:
		*u64_map_at(&turns->pid_of_tid, (uint32_t)record->tid) = (uint32_t)record->pid;
		if (record->head.type == PERF_RECORD_FORK)
			*u64_map_at(&turns->parent_of_tid, (uint32_t)record->tid) =
				(uint32_t)record->task.parent_pid;
		break;
	case SCHED_STEP_LOST:
		cpu = find_cpu(turns, record->head.cpu);
		turns->occupancies.items[cpu].thread = NO_THREAD;
		break;
	}
	return true;
}

static int compare_cpus(const void *left, const void *right, UNUSED void *context)
{
	return COMPARE(((const struct sched_cpu *)left)->cpu,
		       ((const struct sched_cpu *)right)->cpu);
}

void turns_finish(struct turns *turns)
{
	struct scheduling *schedule = turns->schedule;
	const struct answer *answer = turns->answer;
	size_t kept = 0;

	for (uint32_t cpu = 0;
	     cpu < min_u64(answer->replay.recording->features.cpus_online, MOST_CPUS); cpu++)
		find_cpu(turns, (int32_t)cpu);
	for (size_t i = 0; i < schedule->cpus.count; i++) {
		const struct occupancy *occupancy = &turns->occupancies.items[i];
		struct sched_cpu cpu = schedule->cpus.items[i];

		cpu.idle_ns = thread_at(turns, occupancy->idle_thread)->runs.total_ns;
		cpu.is_idle_known = turns->sees_idle && occupancy->has_switched &&
				    !answer->query->filter.on_task &&
				    !turns->options->priorities.count;
		if (cpu.cpu >= 0 && intervals_touch(&answer->window.cpus, cpu.cpu, cpu.cpu))
			schedule->cpus.items[kept++] = cpu;
	}
	schedule->cpus.count = kept;
	vector_sort(&schedule->cpus, compare_cpus, NULL);
	schedule->span_ns = turns->span_ns.last - turns->span_ns.first;
}

void turns_fini(struct turns *turns)
{
	vector_fini(&turns->losses);
	vector_fini(&turns->whereabouts);
	vector_fini(&turns->occupancies);
	u64_map_fini(&turns->thread_of_host_tid);
	u64_map_fini(&turns->position_of_cpu);
	u64_map_fini(&turns->host_tid_of_tid);
	u64_map_fini(&turns->pid_of_tid);
	u64_map_fini(&turns->parent_of_tid);
}
