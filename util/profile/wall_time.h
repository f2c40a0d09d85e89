/**
 * The events that are made from context switches, and the labels of their entries.
 *
 * Each thread's life is cut into *stretches* of one state. A stretch is a sample whose period is
 * its length in nanoseconds, so the periods of a thread in the `wall` event add up to its life.
 *
 * To draw the threads over time, set `wall` in the query, and ask for the labels "tid", "time",
 * STATE_LABEL, CAUSE_LABEL and WAKER_TID_LABEL. With a time_quantum_ns of 1, each entry is then one
 * stretch, which starts at its "time"; the waker of a sleep acted at its end. With a wider quantum,
 * an entry is the time that a thread spent so within the slice that starts at its "time", and
 * memory follows the slices. Only a stretch of more than 1,000 slices runs over, into those that
 * follow.
 */
#pragma once

#include <stdbool.h>
#include <string.h>

#define OFF_CPU_EVENT "offcpu"
#define WALL_EVENT "wall"
#define PATH_EVENT "critical-path"

#define STATE_LABEL "state"
#define CAUSE_LABEL "cause"
#define WAKER_LABEL "waker"
#define WAKER_TID_LABEL "waker_tid"
#define WAKER_STACK_LABEL "waker_stack"	 // a stack's id, which does not survive a merge
#define FUTEX_LABEL "futex"
#define PARALLELISM_LABEL "parallelism"

// Wakers that are no threads.
#define INTERRUPT_WAKER "[interrupt]"
#define UNKNOWN_WAKER "[unknown]"

// Frames that are no code.
#define NO_STACK_NAME "[no stack]"
#define WAITING_NAME "[waiting for a CPU]"
#define SLEEPING_PREFIX "[sleeping"
#define EXIT_NAME "[exit]"  // the whole stack of a thread that woke another by ending

enum wall_view {
	WALL_NONE,
	WALL_OFF_CPU,
	WALL_ALL,
	WALL_PATH,
	WALL_ALL_AND_PATH,  // two events; the second is empty if no wake-ups were recorded
};

/** The name of the view's first event. */
static inline const char *wall_view_event(enum wall_view view)
{
	return view == WALL_OFF_CPU ? OFF_CPU_EVENT : view == WALL_PATH ? PATH_EVENT : WALL_EVENT;
}

/** What asks for the view, for messages. */
static inline const char *wall_view_option(enum wall_view view)
{
	static const char *const options[] = { PARALLELISM_LABEL, "--off-cpu", "--wall",
					       "--critical-path", "--wall" };

	return options[view];
}

static inline const char *wall_view_subject(enum wall_view view)
{
	return view == WALL_OFF_CPU ? "off-CPU time"
	       : view == WALL_PATH  ? "a critical path"
				    : "wall time";
}

/** Whether each sample of the event called @name is a stretch of time that knows its length. */
static inline bool is_wall_event(const char *name)
{
	return !strcmp(name, OFF_CPU_EVENT) || !strcmp(name, WALL_EVENT) ||
	       !strcmp(name, PATH_EVENT);
}

enum wall_state {
	STATE_RUNNING,
	STATE_WAITING,	// for a CPU
	STATE_SLEEPING,
	STATE_UNKNOWN,
	WALL_STATES,
};

static inline const char *wall_state_name(enum wall_state state)
{
	static const char *const names[] = { "running", "waiting", "sleeping", "unknown" };

	return names[state];
}

/** Why a thread was in its state. */
enum cause {
	CAUSE_UNKNOWN,
	// Of sleep.
	CAUSE_FUTEX,
	CAUSE_IO,
	CAUSE_TIMER,
	CAUSE_PIPE,
	CAUSE_SOCKET,
	CAUSE_POLL,
	CAUSE_CHILD,
	CAUSE_SIGNAL,
	CAUSE_OTHER,
	// Of waiting.
	CAUSE_PREEMPTED,
	CAUSE_WOKEN,
	CAUSE_NEW,
	// Of an unknown state.
	CAUSE_START,
	CAUSE_THROUGHOUT,
	CAUSE_LOST,
	CAUSES,
};

static inline const char *cause_name(enum cause cause)
{
	static const char *const names[] = { "unknown", "futex",  "io",		"timer",
					     "pipe",	"socket", "poll",	"child",
					     "signal",	"other",  "preempted",	"woken",
					     "new",	"start",  "throughout", "lost" };

	return names[cause];
}
