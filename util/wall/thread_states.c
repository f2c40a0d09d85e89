#include "util/wall/thread_states.h"

enum {
	SILENT_PERIODS = 10,
	LEAST_SILENCE_NS = 20 * 1000000,
	SWITCH_NS = 100 * 1000,	     // within which a sample may be of the switch itself
	FUTEX_CALL_NS = 200 * 1000,  // from the call to the sleep
	EXIT_WAKE_NS =
		20 * 1000000,  // from an exit to the return of a thread that it may have woken
};

static struct followed_thread *thread_at(const struct thread_states *states, uint32_t number)
{
	return &states->threads.items[number];
}

static uint32_t find_thread(const struct thread_states *states, uint64_t tid)
{
	return (uint32_t)u64_map_get(&states->thread_of_tid, tid, 0);
}

static uint64_t tid_of_host(const struct thread_states *states, uint32_t tid)
{
	return u64_map_get(&states->tid_of_host_tid, tid, states->is_in_namespace ? 0 : tid);
}

static uint32_t add_thread(struct thread_states *states, int32_t tid, uint64_t time_ns)
{
	*u64_map_at(&states->thread_of_tid, (uint32_t)tid) = states->threads.count;
	vector_push(&states->threads,
		    (struct followed_thread){ .tid = tid, .cpu = -1, .since_ns = time_ns });
	return states->threads.count - 1;
}

static bool spans_loss(const struct intervals *losses, uint64_t start_ns, uint64_t end_ns)
{
	size_t low = 0, high = losses->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (losses->items[middle].last < start_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low < losses->count && losses->items[low].first < end_ns;
}

static struct wall_stretch plain_stretch(const struct thread_states *states, uint32_t number,
					 enum wall_state state, enum cause cause)
{
	const struct followed_thread *thread = thread_at(states, number);

	return (struct wall_stretch){ number, state, cause, .cpu = thread->cpu,
				      .place.labels = thread->labels };
}

/** Hands on @stretch as the thread's time up to @end_ns. */
static void pass_time(struct thread_states *states, struct wall_stretch stretch, uint64_t end_ns)
{
	struct followed_thread *thread = thread_at(states, stretch.thread);

	stretch.start_ns = thread->since_ns;
	stretch.end_ns = thread->since_ns = max_u64(end_ns, thread->since_ns);
	if (thread->has_labels &&
	    (stretch.start_ns < stretch.end_ns || stretch.cause == CAUSE_THROUGHOUT))
		states->listener.take_stretch(states->listener.context, &stretch);
}

static void pass_unknown(struct thread_states *states, uint32_t number, uint64_t end_ns)
{
	pass_time(states, plain_stretch(states, number, STATE_UNKNOWN, CAUSE_LOST), end_ns);
}

static void set_phase(struct thread_states *states, struct followed_thread *thread,
		      enum phase phase)
{
	states->running += (phase == PHASE_RUNNING) - (thread->phase == PHASE_RUNNING);
	if (thread->phase == PHASE_UNSEEN && thread->is_listed)
		thread->since_ns = states->span_ns.first;
	thread->phase = phase;
}

static void go_away(struct thread_states *states, uint32_t number, enum wall_state state,
		    enum cause cause)
{
	struct followed_thread *thread = thread_at(states, number);

	set_phase(states, thread, PHASE_AWAY);
	thread->absence = plain_stretch(states, number, state, cause);
	thread->tellers = thread->seen_ns = 0;
	thread->knows_state = false;
}

/** For a thread that is on a CPU now, whether or not it was seen to come. */
static void run_until(struct thread_states *states, uint32_t number, uint64_t time_ns)
{
	struct followed_thread *thread = thread_at(states, number);

	if (thread->phase == PHASE_ENDED)
		return;
	if (thread->phase == PHASE_AWAY) {
		states->missed_returns += thread->tellers != 0;
		pass_unknown(states, number, thread->seen_ns ?: time_ns);
	}
	set_phase(states, thread, PHASE_RUNNING);
	if (spans_loss(states->losses, thread->since_ns, time_ns))
		pass_unknown(states, number, time_ns);
	else
		pass_time(states, plain_stretch(states, number, STATE_RUNNING, CAUSE_UNKNOWN),
			  time_ns);
}

/** A sample can fall within a switch, so it takes a second to show that a return was missed. */
static void take_sighting(struct thread_states *states, uint32_t number, uint64_t time_ns)
{
	struct followed_thread *thread = thread_at(states, number);

	if (thread->phase != PHASE_AWAY ||
	    (thread->seen_ns && time_ns > thread->seen_ns + SWITCH_NS))
		run_until(states, number, time_ns);
	else if (!thread->seen_ns && time_ns > thread->since_ns + SWITCH_NS)
		thread->seen_ns = time_ns;
}

static void end_thread(struct thread_states *states, uint32_t number, uint64_t time_ns)
{
	run_until(states, number, time_ns);
	set_phase(states, thread_at(states, number), PHASE_ENDED);
}

static void leave(struct thread_states *states, uint32_t number, const struct step *step)
{
	struct followed_thread *thread = thread_at(states, number);
	struct wall_stretch *absence = &thread->absence;
	uint64_t teller = UINT64_C(1) << step->teller;

	if (step->how == LEAVES_FOR_GOOD)
		end_thread(states, number, step->time_ns);
	if (thread->phase == PHASE_ENDED)
		return;
	// Nothing tells of one switch twice, so a repeat is a new one.
	if (thread->phase != PHASE_AWAY || !thread->tellers || thread->tellers & teller) {
		run_until(states, number, step->time_ns);
		go_away(states, number, STATE_SLEEPING, CAUSE_UNKNOWN);
	}
	thread->tellers |= teller;
	if (!absence->place.leaf.n && step->entry.leaf.n) {
		absence->place = step->entry;
		absence->cause = step->cause;
	}
	if (!thread->knows_state && step->how == LEAVES_RUNNABLE)
		absence->state = STATE_WAITING;
	thread->knows_state |= step->how != LEAVES_SOMEHOW;
}

static void hand_over(struct thread_states *states, uint32_t cause, uint32_t number,
		      uint64_t time_ns)
{
	const struct followed_thread *thread = thread_at(states, number);
	bool is_asleep = thread->phase == PHASE_AWAY && thread->absence.state == STATE_SLEEPING;

	if (thread_at(states, cause)->phase != PHASE_UNSEEN &&
	    !spans_loss(states->losses, thread->since_ns, time_ns))
		states->listener.take_handover(
			states->listener.context, cause, number,
			(struct interval){ is_asleep ? min_u64(thread->since_ns, time_ns) : 0,
					   time_ns });
}

static void wake(struct thread_states *states, uint32_t waker, const struct step *step)
{
	uint32_t number = find_thread(states, tid_of_host(states, step->other));
	struct followed_thread *thread = thread_at(states, number);
	struct wall_stretch *absence = &thread->absence;

	if (thread->phase == PHASE_UNSEEN && thread->is_listed && number != waker) {
		go_away(states, number, STATE_SLEEPING, CAUSE_UNKNOWN);
		absence->cause = CAUSE_START;
	}
	if (thread->phase != PHASE_AWAY || absence->state != STATE_SLEEPING ||
	    absence->waker.time_ns)
		return;
	// An interrupt only borrows the thread that it finds on the CPU.
	absence->waker = (struct waker){ step->is_in_interrupt || !step->tid ? WAKER_INTERRUPT
					 : waker			     ? WAKER_THREAD
									     : WAKER_UNKNOWN,
					 waker, step->entry.stack, step->time_ns };
	if ((absence->cause == CAUSE_POLL || !absence->cause) && step->cause &&
	    step->cause != CAUSE_OTHER)
		absence->cause = step->cause;
	// However short this sleep was, a thread that is killed had waited for that all its life.
	if (absence->waker.kind == WAKER_THREAD && step->is_kill)
		states->listener.take_handover(states->listener.context, waker, number,
					       (struct interval){ 0, step->time_ns });
	else if (absence->waker.kind == WAKER_THREAD)
		hand_over(states, waker, number, step->time_ns);
}

/** @ender, if it ended during the sleep of @thread, and not before @earliest_ns; else 0. */
static uint32_t if_ended(const struct thread_states *states, uint64_t ender,
			 const struct followed_thread *thread, uint64_t earliest_ns)
{
	const struct followed_thread *ended = thread_at(states, ender);

	return ended->phase == PHASE_ENDED &&
			       ended->since_ns >= max_u64(thread->since_ns, earliest_ns)
		       ? ender
		       : 0;
}

/**
 * A thread's events stop before its exit wakes whoever joins it, waits for it or reads from it. So
 * a sleep of such a kind with no wake-up is put down to the exit, unless it may have timed out.
 */
static uint32_t find_ender(const struct thread_states *states, const struct followed_thread *thread,
			   uint64_t time_ns)
{
	uint64_t lately_ns = time_ns - min_u64(time_ns, EXIT_WAKE_NS);
	uint64_t sibling = u64_map_get(&states->last_exit_in, (uint32_t)thread->pid, 0);
	uint64_t child = u64_map_get(&states->last_exit_below, (uint32_t)thread->pid, 0);
	bool is_endless = thread->absence.futex && !thread->futex.has_timeout;

	switch (thread->absence.cause) {
	case CAUSE_FUTEX:  // a join waits for as long as the futex holds the other's tid
		return if_ended(states, find_thread(states, thread->futex.value), thread, 0)
			       ?: if_ended(states, thread->futex.has_timeout ? 0 : sibling, thread,
					   is_endless ? 0 : lately_ns);
	case CAUSE_CHILD:
		return if_ended(states, child, thread, 0);
	case CAUSE_POLL:
	case CAUSE_SIGNAL:
		return if_ended(states, child, thread, lately_ns);
	case CAUSE_PIPE:
		return if_ended(states, states->last_exit, thread, lately_ns);
	default:
		return 0;
	}
}

static void explain_sleep(struct thread_states *states, uint32_t number, uint64_t end_ns)
{
	struct followed_thread *thread = thread_at(states, number);
	struct wall_stretch *sleep = &thread->absence;

	// A call may have returned at once, so it counts only if nothing speaks against it.
	if (!sleep->cause && thread->futex.address &&
	    thread->since_ns <= thread->futex_ns + FUTEX_CALL_NS)
		sleep->cause = CAUSE_FUTEX;
	if (sleep->cause == CAUSE_FUTEX)
		sleep->futex = thread->futex.address;
	if (sleep->cause == CAUSE_START)
		sleep->cause = CAUSE_UNKNOWN;

	uint32_t ender = end_ns && !sleep->waker.time_ns && states->events->has[STEP_WAKE]
				 ? find_ender(states, thread, end_ns)
				 : 0;

	if (ender) {
		sleep->waker = (struct waker){ WAKER_EXIT, ender,
					       .time_ns = thread_at(states, ender)->since_ns };
		hand_over(states, ender, number, sleep->waker.time_ns);
	}
	// A wait that ran out is a nap, as a periodic thread takes, and nobody contended for it.
	if (sleep->futex && thread->futex.has_timeout && end_ns && states->events->has[STEP_WAKE] &&
	    (!sleep->waker.time_ns || sleep->waker.kind == WAKER_INTERRUPT))
		sleep->futex = 0;
	thread->futex = (struct futex_wait){ 0 };
}

/** Returns whether the absence can be trusted. */
static bool end_absence(struct thread_states *states, uint32_t number, uint64_t time_ns,
			bool has_returned)
{
	struct followed_thread *thread = thread_at(states, number);
	struct wall_stretch *absence = &thread->absence;
	bool is_lost = spans_loss(states->losses, thread->since_ns, time_ns);

	if (is_lost || (thread->seen_ns && time_ns > thread->seen_ns + SWITCH_NS)) {
		*(is_lost ? &states->absences_across_loss : &states->missed_returns) += 1;
		pass_unknown(states, number, time_ns);
		return false;
	}
	states->returns += thread->tellers && has_returned;
	if (absence->state == STATE_SLEEPING) {
		explain_sleep(states, number, has_returned ? time_ns : 0);
		pass_time(states, *absence,
			  absence->waker.time_ns && absence->waker.kind != WAKER_EXIT
				  ? absence->waker.time_ns
				  : time_ns);
		absence->state = STATE_WAITING;
		absence->cause = CAUSE_WOKEN;
	} else if (thread->tellers) {
		absence->cause = CAUSE_PREEMPTED;
	}
	pass_time(states, *absence, time_ns);
	return true;
}

static void arrive(struct thread_states *states, uint32_t number, uint64_t time_ns)
{
	struct followed_thread *thread = thread_at(states, number);

	if (thread->phase == PHASE_UNSEEN) {
		states->without_start++;
		go_away(states, number, STATE_UNKNOWN, CAUSE_START);
	}
	if (thread->phase != PHASE_AWAY) {
		// It comes twice, so it left unseen.
		if (thread->phase == PHASE_RUNNING && time_ns > thread->since_ns + 10 * SWITCH_NS)
			pass_unknown(states, number, time_ns);
		return;
	}
	end_absence(states, number, time_ns, true);
	set_phase(states, thread, PHASE_RUNNING);
}

static void take_next(struct thread_states *states, const struct step *step)
{
	uint64_t tid = tid_of_host(states, step->other);
	uint32_t next = find_thread(states, tid);
	bool has_records = states->events->has_records;

	// Where only some threads are recorded, the next may be none of them.
	if (!next && !has_records && tid && tid <= INT32_MAX)
		next = add_thread(states, (int32_t)tid, step->time_ns);
	if (!next || (thread_at(states, next)->phase != PHASE_AWAY && has_records))
		return;
	arrive(states, next, step->time_ns);
	thread_at(states, next)->cpu = step->cpu;
}

/** Whether a thread that had run for @ns would surely have been sampled. */
static bool is_silence(const struct thread_states *states, uint64_t ns)
{
	const struct event *clock = states->events->clock;

	if (!clock || !clock->attr.sample_period || ns < LEAST_SILENCE_NS)
		return false;
	if (attr_has(&clock->attr, ATTR_FREQ))
		return ns / SILENT_PERIODS > NS_PER_SECOND / clock->attr.sample_period;
	return event_is_clock(clock) && ns / SILENT_PERIODS > clock->attr.sample_period;
}

static void finish_thread(struct thread_states *states, uint32_t number, uint64_t time_ns)
{
	struct followed_thread *thread = thread_at(states, number);
	uint64_t since_ns = thread->since_ns;

	if (thread->phase == PHASE_UNSEEN && thread->is_listed) {
		states->without_start++;
		go_away(states, number, STATE_UNKNOWN, CAUSE_THROUGHOUT);
		end_absence(states, number, time_ns, false);
	} else if (thread->phase == PHASE_AWAY && end_absence(states, number, time_ns, false)) {
		states->unfinished++;
		states->unfinished_ns += thread->since_ns - since_ns;
	} else if (thread->phase == PHASE_RUNNING && is_silence(states, time_ns - since_ns)) {
		pass_unknown(states, number, time_ns);	// as after exec() of a setuid program
	} else if (thread->phase == PHASE_RUNNING) {
		run_until(states, number, time_ns);
	}
	set_phase(states, thread, PHASE_ENDED);
}

/** A thread that calls exec() takes over the id of its dead leader, and its own is not seen again.
 */
static void take_over(struct thread_states *states, uint32_t leader, const struct step *step)
{
	for (uint32_t number = leader + 1; number + 1 < states->threads.count; number++) {
		const struct followed_thread *thread = thread_at(states, number);

		if (thread->pid == step->pid && thread->phase == PHASE_RUNNING) {
			end_thread(states, number, step->time_ns);
			hand_over(states, number, states->threads.count - 1, step->time_ns);
		}
	}
}

static uint32_t enter(struct thread_states *states, const struct step *step)
{
	if (step->tid <= 0)
		return 0;

	uint32_t known = find_thread(states, (uint32_t)step->tid), number = known;
	bool is_reborn =
		known && step->kind == STEP_EXEC && thread_at(states, known)->phase == PHASE_ENDED;

	if (known && step->kind == STEP_FORK) {
		thread_at(states, known)->is_listed = false;
		finish_thread(states, known, thread_at(states, known)->since_ns);
	}
	if (!known || is_reborn || step->kind == STEP_FORK)
		number = add_thread(states, step->tid, step->time_ns);
	if (is_reborn)
		take_over(states, known, step);

	struct followed_thread *thread = thread_at(states, number);

	thread->pid = step->pid;
	if (step->cpu >= 0 && step->kind < STEP_LIST)
		thread->cpu = step->cpu;
	thread->labels = step->entry.labels;
	thread->has_labels = true;
	if (step->host_tid) {
		*u64_map_at(&states->tid_of_host_tid, step->host_tid) = (uint32_t)step->tid;
		states->is_in_namespace |= step->host_tid != (uint32_t)step->tid;
	}
	return number;
}

static void take_own_step(struct thread_states *states, uint32_t number, const struct step *step)
{
	struct followed_thread *thread = thread_at(states, number);
	uint32_t parent;

	switch (step->kind) {
	case STEP_SWITCH:
	case STEP_LEAVE:
		leave(states, number, step);
		break;
	case STEP_ARRIVE:
		arrive(states, number, step->time_ns);
		break;
	case STEP_LIST:
		thread->is_listed = true;
		break;
	case STEP_RENAME:  // which another thread may have done
		break;
	case STEP_FORK:
		go_away(states, number, STATE_WAITING, CAUSE_NEW);
		if ((parent = find_thread(states, step->other)) && parent != number) {
			take_sighting(states, parent, step->time_ns);
			hand_over(states, parent, number, step->time_ns);
		}
		break;
	case STEP_EXIT:
		end_thread(states, number, step->time_ns);
		thread->exit_ns = step->time_ns;
		*u64_map_at(&states->last_exit_in, (uint32_t)step->pid) = number;
		*u64_map_at(&states->last_exit_below, step->other) = number;
		states->last_exit = number;
		break;
	case STEP_FUTEX:
		take_sighting(states, number, step->time_ns);
		thread->futex = step->futex;
		thread->futex_ns = step->time_ns;
		break;
	case STEP_WAKE:
		// Some kernels also record the wakers of our threads, whose switches are not
		// followed.
		if (thread->phase != PHASE_UNSEEN || thread->is_listed)
			take_sighting(states, number, step->time_ns);
		break;
	default:
		take_sighting(states, number, step->time_ns);
	}
}

uint32_t thread_states_take(struct thread_states *states, const struct step *step)
{
	if (!states->threads.count)
		vector_resize(&states->threads, 1);
	if (!time_is_real(step->time_ns) && step->kind != STEP_LIST)
		return 0;
	if (step->kind != STEP_LIST) {
		states->span_ns.first = states->span_ns.first ?: step->time_ns;
		states->span_ns.last = max_u64(states->span_ns.last, step->time_ns);
	}

	uint32_t number = enter(states, step);

	if (number)
		take_own_step(states, number, step);
	if (step->kind == STEP_SWITCH)
		take_next(states, step);
	if (step->kind == STEP_WAKE)  // at the very end of its exit, a task has no tid
		wake(states, number ?: find_thread(states, tid_of_host(states, step->host_tid)),
		     step);
	return number;
}

void thread_states_finish(struct thread_states *states)
{
	for (uint32_t number = 1; number < states->threads.count; number++)
		finish_thread(states, number, states->span_ns.last);
}

void thread_states_fini(struct thread_states *states)
{
	vector_fini(&states->threads);
	u64_map_fini(&states->thread_of_tid);
	u64_map_fini(&states->last_exit_in);
	u64_map_fini(&states->last_exit_below);
	u64_map_fini(&states->tid_of_host_tid);
}
