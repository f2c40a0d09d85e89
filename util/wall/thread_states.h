/**
 * Follows each thread through the steps of a recording, in time order, and cuts its life into
 * *stretches* of one state. Each is handed on as it ends, so memory follows the threads.
 *
 * One switch can be told up to four times: by a sched_switch sample, a context-switches sample,
 * and switch records of the thread and of the CPU. The first gives the time, the first with a stack
 * gives that, and the others add nothing.
 */
#pragma once

#include "util/profile/window.h"
#include "util/wall/switch_events.h"

enum waker_kind {
	WAKER_UNKNOWN,
	WAKER_THREAD,
	WAKER_EXIT,  // a thread, by ending, which is after its events have stopped
	WAKER_INTERRUPT,
};

struct waker {
	enum waker_kind kind;
	uint32_t thread;
	stack_id stack;
	uint64_t time_ns;
};

struct wall_stretch {
	uint32_t thread;
	enum wall_state state;
	enum cause cause;
	uint64_t start_ns, end_ns;
	int32_t cpu;	     // that it ran on, or left
	struct entry place;  // its labels; and, if it has a leaf, where the thread left the CPU
	// Of a sleep.
	struct waker waker;
	uint64_t futex;	 // or 0
};

enum phase {
	PHASE_UNSEEN,
	PHASE_RUNNING,
	PHASE_AWAY,
	PHASE_ENDED,  // what it does from here on is the kernel's tidying up
};

/** One use of a tid. */
struct followed_thread {
	int32_t pid, tid, cpu;
	enum phase phase;
	bool is_listed;
	labels_id labels;  // of its last step
	bool has_labels;
	uint64_t since_ns;  // up to which its stretches have been handed on
	uint64_t exit_ns;   // or 0
	struct futex_wait futex;
	uint64_t futex_ns;

	// While it is away.
	struct wall_stretch absence;
	uint64_t tellers;  // a bit for each kind of record that has told of its leaving
	bool knows_state;
	uint64_t seen_ns;  // when it was first sampled all the same; or 0
};

struct state_listener {
	void *context;
	void (*take_stretch)(void *context, const struct wall_stretch *stretch);
	/** @cause ended the @wait of @thread: it woke it, or forked it, in which case that began at
	 * 0. */
	void (*take_handover)(void *context, uint32_t cause, uint32_t thread, struct interval wait);
};

/** Set the first three members and zero the rest. */
struct thread_states {
	const struct switch_events *events;
	/** When records may have been lost: by their ends, and none starts before an earlier one.
	 */
	const struct intervals *losses;
	struct state_listener listener;

	VECTOR(struct followed_thread) threads;	 // 0 is none
	struct u64_map thread_of_tid;
	struct u64_map last_exit_in,
		last_exit_below;  // by the pid of its process, and of the parent
	uint32_t last_exit;
	struct interval span_ns;
	uint32_t running;

	// Payloads have the host's thread ids, and records those of the recorder's PID namespace.
	struct u64_map tid_of_host_tid;
	bool is_in_namespace;

	uint64_t returns, missed_returns, absences_across_loss, without_start;
	uint64_t unfinished, unfinished_ns;
};

/** Returns the step's thread, or 0 for the idle task and for one that has lost its id. */
uint32_t thread_states_take(struct thread_states *states, const struct step *step);

/** Ends the stretches that are open at the end of the recording. */
void thread_states_finish(struct thread_states *states);

void thread_states_fini(struct thread_states *states);
