/**
 * The scheduler's tracepoints as *turns*: each is one stay of a thread on a CPU, with the wait that
 * came before it.
 *
 *	left      ready        arrived     leaves
 *	  |         |-- delay ---|--- run ---|
 *	  |--------- wait -------|
 *
 * A time is known only if both of its ends were recorded, and nothing was lost between them.
 * Threads go by the ids of the payloads, which are the host's even in a PID namespace.
 */
#pragma once

#include "util/query/query.h"

#define UNKNOWN_NS UINT64_MAX
#define SCHED_RECORD_LINE                                                          \
	"perf record --switch-events -e sched:sched_switch -e sched:sched_waking " \
	"-e sched:sched_wakeup_new"

enum {
	COMM_SIZE = 16
};

struct comm {
	char text[COMM_SIZE + 1];
};

/** Of the times that are known. */
struct durations {
	uint64_t count, total_ns, min_ns, max_ns;
	double squares;
};

struct delays {
	uint64_t count, unknown_count, total_ns, max_ns;
	uint64_t max_end_ns;
};

struct sched_thread {
	uint32_t number;	   // its position among the threads
	int32_t pid, tid, parent;  // as the recording's other records have them; or -1
	struct comm comm;
	bool is_idle;	   // each CPU has such a thread
	bool is_followed;  // and is not only named by the events of others

	// Sums of what the filter shows.
	uint64_t turns, migrations;
	struct durations runs;
	uint64_t sleep_ns, blocked_ns, preempted_ns, delay_ns;	// of the waits before those turns
	struct delays delays;					// of its arrivals
	uint64_t accounted_ns;					// by sched_stat_runtime
};

struct sched_cpu {
	int32_t cpu;
	uint64_t idle_ns;
	bool is_idle_known;
};

enum sched_event_kind {
	SCHED_TURN,  // which ends at the event's time
	SCHED_WAKEUP,
	SCHED_MIGRATION,
};

/** What it points to is good for the call that it is given to. */
struct sched_event {
	enum sched_event_kind kind;
	uint64_t time_ns;
	int32_t cpu;
	const struct sched_thread *thread;
	const struct sched_thread *other;  // which runs next, is woken or is moved
	int32_t from_cpu, to_cpu;

	// Of a turn.
	uint64_t wait_ns, delay_ns, run_ns;
	int32_t priority;
	char state;		   // in which it leaves, as ps has it
	const char *const *stack;  // innermost first; a name may be NULL
	size_t depth;
};

struct sched_options {
	bool wakeups, migrations;  // are events too
	uint64_t max_stack;	   // 0 for no stacks
	struct intervals priorities;
	/** Is given what the filter shows, in order of time. False ends the pass. May be NULL. */
	bool (*observe)(void *observer, const struct sched_event *event);
	void *observer;
};

struct scheduling {
	VECTOR(struct sched_thread) threads;
	VECTOR(struct sched_cpu) cpus;	// in order
	uint64_t switches, span_ns;
};

/** Fails unless the recording has the switches. Follows query_samples(), as does the next. */
MUST_CHECK struct error *scheduling_check(const struct answer *answer);

/** @schedule starts zeroed. Call scheduling_fini() whether or not this succeeds. */
MUST_CHECK struct error *scheduling_measure(struct scheduling *schedule,
					    const struct answer *answer,
					    const struct sched_options *options);
void scheduling_fini(struct scheduling *schedule);

/** The threads that had a turn, by their ids. Free the vector. */
void scheduling_list_threads(const struct scheduling *schedule, struct u32_vector *numbers);

static inline uint64_t durations_mean(const struct durations *durations)
{
	return durations->count ? durations->total_ns / durations->count : UNKNOWN_NS;
}

/** The standard error as a percentage of the mean, which perf calls stddev. */
double durations_spread(const struct durations *durations);
