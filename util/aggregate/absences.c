#include "util/aggregate/absences.h"

#include "util/aggregate/switch_events.h"
#include "util/base/radix_sort.h"
#include "util/replay/ordered_stream.h"
#include "util/replay/stack_walk.h"

enum {
	RETURNS_PER_MISS = 100
};

enum phase {
	UNSEEN,
	RUNNING,
	AWAY,
	EXITING,  // what it does from here on is the kernel's tidying up
	DEAD,
};

struct thread {
	int32_t tid;
	enum phase phase;

	// While it is away.
	struct absence absence;	 // whose wake_ns is UINT64_MAX until the thread is woken
	uint64_t tellers;	 // a bit for each kind of record that has told of its leaving
	bool knows_state;
	uint64_t losses;  // how many the recording had had when it left
};

static inline uint64_t thread_hash(const struct thread *thread)
{
	return hash_u64((uint32_t)thread->tid);
}

static inline bool thread_equal(const struct thread *a, const struct thread *b)
{
	return a->tid == b->tid;
}

DEFINE_TABLE(thread_table, struct thread, thread_hash, thread_equal);

struct walk {
	const struct recording *recording;
	struct absences *result;  // whose list is in the order of the ends until the walk is over
	struct switch_events events;
	struct thread_table threads;
	struct u64_map last_ns_of_cpu;
	uint64_t losses;

	// Payloads have the host's thread ids, and records those of the recorder's PID namespace.
	struct u64_map tid_of_host_tid;
	bool is_in_namespace;
};

/** NULL for the idle task, and for a thread that has lost its id. Good until the next call. */
static struct thread *find_thread(struct walk *walk, int32_t tid)
{
	return tid > 0 ? thread_table_upsert(&walk->threads, &(struct thread){ .tid = tid }) : NULL;
}

static struct thread *find_host_thread(struct walk *walk, uint32_t tid)
{
	return find_thread(walk, (int32_t)u64_map_get(&walk->tid_of_host_tid, tid,
						      walk->is_in_namespace ? 0 : tid));
}

static void count(struct absence_sum *sum, const struct absence *absence)
{
	sum->count++;
	sum->ns += absence->end_ns - absence->start_ns;
}

/** Returns whether the absence can be trusted, and so was kept. */
static bool end_absence(struct walk *walk, struct thread *thread, uint64_t time_ns)
{
	struct absence *absence = &thread->absence;

	absence->end_ns = max_u64(time_ns, absence->start_ns);
	absence->wake_ns = min_u64(absence->wake_ns, absence->end_ns);
	if (thread->losses != walk->losses) {
		count(&walk->result->across_loss, absence);
		return false;
	}
	vector_push(&walk->result->list, *absence);
	return true;
}

/** For a thread that shows itself to be running, or gone, without having been seen to return. */
static void set_phase(struct walk *walk, struct thread *thread, enum phase phase)
{
	if (!thread)
		return;
	walk->result->without_end += thread->phase == AWAY;
	thread->phase = phase;
}

static uint64_t teller_bit(const struct record_head *head)
{
	unsigned kind = head->type == PERF_RECORD_SAMPLE   ? 0
			: head->type == PERF_RECORD_SWITCH ? 1
							   : 2;

	return UINT64_C(1) << (head->event % 21 * 3 + kind);
}

static void leave(struct walk *walk, const union record *record, enum leaving how)
{
	const struct record_head *head = &record->head;
	struct thread *thread = find_thread(walk, head->tid);

	if (how == LEAVES_FOR_GOOD)
		set_phase(walk, thread, DEAD);
	if (!thread || thread->phase == EXITING || thread->phase == DEAD)
		return;
	// Nothing tells of one switch twice, so a repeat is a new one.
	if (thread->phase != AWAY || thread->tellers & teller_bit(head)) {
		set_phase(walk, thread, AWAY);
		thread->absence = (struct absence){ head->moment.position, head->time_ns,
						    .wake_ns = UINT64_MAX };
		thread->tellers = 0;
		thread->knows_state = false;
		thread->losses = walk->losses;
	}
	thread->tellers |= teller_bit(head);
	if (!thread->knows_state && how == LEAVES_RUNNABLE)
		thread->absence.wake_ns = thread->absence.start_ns;
	thread->knows_state |= how != LEAVES_SOMEHOW;
	if (!thread->absence.has_stack && head->type == PERF_RECORD_SAMPLE &&
	    event_has_stacks(&walk->recording->events.items[head->event])) {
		thread->absence.position = head->moment.position;
		thread->absence.has_stack = true;
	}
}

static void arrive(struct walk *walk, struct thread *thread, uint64_t time_ns)
{
	if (!thread || thread->phase == EXITING)
		return;
	if (thread->phase == AWAY)
		end_absence(walk, thread, time_ns);
	walk->result->without_start += thread->phase == UNSEEN;
	thread->phase = RUNNING;
}

static void wake(struct thread *thread, uint64_t time_ns)
{
	if (thread && thread->phase == AWAY)
		thread->absence.wake_ns = min_u64(thread->absence.wake_ns,
						  max_u64(time_ns, thread->absence.start_ns));
}

static void take_switch(struct walk *walk, const union record *record, struct switch_info info)
{
	const struct record_head *head = &record->head;

	if (head->tid >= 0) {
		*u64_map_at(&walk->tid_of_host_tid, info.leaver) = (uint32_t)head->tid;
		walk->is_in_namespace |= info.leaver != (uint32_t)head->tid;
	}
	leave(walk, record, info.how);

	struct thread *next = find_host_thread(walk, info.other);

	// Where only some threads are recorded, the next may be none of them.
	if (next && (next->phase == AWAY || !walk->result->has_switch_records))
		arrive(walk, next, head->time_ns);
}

/** A sample that BPF wrote is dated by the return of its thread. */
static void take_measured(struct walk *walk, const struct sample *sample)
{
	bool is_total = !time_is_real(sample->head.time_ns);
	uint64_t end_ns = is_total ? sample->period : max_u64(sample->head.time_ns, sample->period);

	vector_push(&walk->result->list,
		    (struct absence){ sample->head.moment.position, end_ns - sample->period, end_ns,
				      end_ns, sample->chain.count > 1, is_total });
	if (!is_total)
		walk->result->span_ns.first =
			min_u64(walk->result->span_ns.first, end_ns - sample->period);
}

static void take_sample(struct walk *walk, const union record *record)
{
	struct switch_info info = switch_events_read(&walk->events, &record->sample);

	if (info.role == TELLS_OF_SWITCH)
		take_switch(walk, record, info);
	else if (info.role == TELLS_OF_LEAVING)
		leave(walk, record, LEAVES_SOMEHOW);
	else if (info.role == TELLS_OF_WAKING)
		wake(find_host_thread(walk, info.other), record->head.time_ns);
	else if (info.role == TELLS_OF_ABSENCE)
		take_measured(walk, &record->sample);
}

/** Any thread may have run on this CPU since its last record, so no absence since then is sure. */
static void take_loss(struct walk *walk, const struct record_head *head)
{
	struct absences *result = walk->result;
	uint64_t since_ns = u64_map_get(&walk->last_ns_of_cpu, (uint32_t)head->cpu, head->time_ns);

	walk->losses++;
	while (result->list.count && vector_last(&result->list).end_ns > since_ns)
		count(&result->across_loss, &vector_pop(&result->list));
}

static void take_sideband(struct walk *walk, const union record *record)
{
	const struct record_head *head = &record->head;

	switch (head->type) {
	case PERF_RECORD_LOST:
		take_loss(walk, head);
		break;
	case PERF_RECORD_EXIT:
		set_phase(walk, find_thread(walk, record->sideband.tid), EXITING);
		break;
	case PERF_RECORD_FORK:
		if (head->time_ns && !(head->misc & PERF_RECORD_MISC_FORK_EXEC))
			set_phase(walk, find_thread(walk, record->sideband.tid), RUNNING);
		break;
	case PERF_RECORD_COMM:	// a thread that calls exec() takes over the id of its dead leader
		if (head->misc & PERF_RECORD_MISC_COMM_EXEC)
			set_phase(walk, find_thread(walk, record->sideband.tid), RUNNING);
		break;
	default:
		if (!(head->misc & PERF_RECORD_MISC_SWITCH_OUT))
			arrive(walk, find_thread(walk, head->tid), head->time_ns);
		else if (head->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
			leave(walk, record, LEAVES_RUNNABLE);
		else
			leave(walk, record, LEAVES_TO_SLEEP);
	}
}

static bool take_batch(void *context, UNUSED unsigned worker, const struct batch *batch)
{
	struct walk *walk = context;
	struct interval *span = &walk->result->span_ns;

	vector_each(record, batch) {
		const struct record_head *head = &(*record)->head;

		if (head->type == PERF_RECORD_SAMPLE)
			take_sample(walk, *record);
		else
			take_sideband(walk, *record);
		if (!time_is_real(head->time_ns))
			continue;
		if (RECORD_BIT(head->type) & (RECORD_BIT(PERF_RECORD_SAMPLE) | SWITCH_RECORDS))
			span->first = min_u64(span->first, head->time_ns);
		span->last = max_u64(span->last, head->time_ns);
		if (walk->recording->lost_records)
			*u64_map_at(&walk->last_ns_of_cpu, (uint32_t)head->cpu) = head->time_ns;
	}
	return true;
}

/**
 * sched_switch fires in the thread that leaves. A recording of one program therefore sees a return
 * only when another of its own threads makes way, and what is left would be a biased part.
 */
static bool lacks_returns(const struct walk *walk)
{
	const struct absences *result = walk->result;
	uint64_t returns = result->list.count + result->across_loss.count;

	return !result->are_from_bpf && !result->has_switch_records &&
	       (!returns || (!walk->losses && result->without_end > returns / RETURNS_PER_MISS));
}

static struct error *run_walk(struct walk *walk, const struct replay *replay)
{
	struct absences *result = walk->result;
	struct ordered_consumer consumer = { RECORD_BIT(PERF_RECORD_SAMPLE), walk,
					     .finish = take_batch };

	if (!result->are_from_bpf)
		consumer.wanted |= SWITCH_RECORDS | RECORD_BIT(PERF_RECORD_LOST) |
				   RECORD_BIT(PERF_RECORD_FORK) | RECORD_BIT(PERF_RECORD_EXIT) |
				   RECORD_BIT(PERF_RECORD_COMM);

	struct error *error = ordered_stream_run(replay, &(struct window){ 0 }, &consumer);

	if (error)
		return error;
	if (lacks_returns(walk))
		return error_new(
			"--off-cpu: %s shows threads leaving the CPU, but not coming back; record with '" OFF_CPU_RECORD_LINE
			"'",
			walk->recording->path);
	vector_each(thread, &walk->threads)
		if (thread->phase == AWAY && end_absence(walk, thread, result->span_ns.last))
			count(&result->unfinished, &thread->absence);
	vector_radix_sort(&result->list);
	return NULL;
}

struct error *absences_find(struct absences *absences, const struct replay *replay)
{
	struct walk walk = { .recording = replay->recording, .result = absences };
	struct error *error = switch_events_init(&walk.events, replay->recording);

	*absences = (struct absences){ .span_ns = { UINT64_MAX, 0 },
				       .are_from_bpf = walk.events.are_from_bpf,
				       .has_switch_records = walk.events.has_records };
	error = error ?: run_walk(&walk, replay);
	absences->span_ns.first = min_u64(absences->span_ns.first, absences->span_ns.last);
	switch_events_fini(&walk.events);
	thread_table_fini(&walk.threads);
	u64_map_fini(&walk.last_ns_of_cpu);
	u64_map_fini(&walk.tid_of_host_tid);
	return error;
}
