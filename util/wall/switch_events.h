/** Which events of a recording tell of scheduling, and what each record says, as a *step*. */
#pragma once

#include "util/perfdata/chunk_reader.h"
#include "util/profile/items.h"
#include "util/profile/wall_time.h"
#include "util/tracepoint/tracepoints.h"

#define OFF_CPU_RECORD_LINE \
	"perf record -g --switch-events -e sched:sched_switch -e sched:sched_waking"
// A thread goes to sleep in a library, which seldom has frame pointers.
#define WALL_RECORD_LINE                                                        \
	"perf record --switch-events --call-graph dwarf -e cpu-clock/freq=499/" \
	" -e sched:sched_switch -e sched:sched_waking -e syscalls:sys_enter_futex/call-graph=no/"
#define WALL_USER_RECORD_LINE "perf record --switch-events -g -e cpu-clock"
#define WALL_ADVICE                                                          \
	"record with '" WALL_RECORD_LINE "'; its tracepoints need root, or " \
	"kernel.perf_event_paranoid=-1 and a readable tracefs"
#define SWITCH_RECORDS (RECORD_BIT(PERF_RECORD_SWITCH) | RECORD_BIT(PERF_RECORD_SWITCH_CPU_WIDE))

enum step_kind {
	STEP_SAMPLE,   // of any other event, which shows only that the thread runs
	STEP_CLOCK,    // a sample of the event that running time is shared out by
	STEP_SWITCH,   // sched_switch
	STEP_LEAVE,    // context-switches, or a switch record
	STEP_WAKE,     // sched_waking and sched_wakeup
	STEP_FUTEX,    // sys_enter_futex
	STEP_ABSENCE,  // the whole of one, measured by perf record --off-cpu
	STEP_ARRIVE,
	STEP_LIST,  // the thread was there when the recording began
	STEP_FORK,
	STEP_EXEC,
	STEP_RENAME,
	STEP_EXIT,
	STEP_KINDS,
};

enum leaving {
	LEAVES_SOMEHOW,
	LEAVES_TO_SLEEP,
	LEAVES_RUNNABLE,
	LEAVES_FOR_GOOD,
};

struct futex_wait {
	uint64_t address;  // 0 if the call does not wait
	uint32_t value;
	bool has_timeout;
};

struct step {
	enum step_kind kind;
	enum leaving how;
	uint64_t time_ns;
	int32_t pid, tid, cpu;
	uint32_t host_tid;  // as a payload has it, outside any PID namespace; or 0
	/** The host's id of who runs next or is woken; the forker's tid; the parent's pid at an
	 * exit. */
	uint32_t other;
	uint8_t teller;	 // a number below 64 for this kind of record of this event
	bool is_sample, is_in_interrupt;
	struct futex_wait futex;

	// For the caller to fill in.
	struct entry entry;  // without a leaf unless its place in the code is wanted and known
	enum cause cause;
	bool is_kill;  // a wake-up by a thread that is ending the process
};

struct switch_event {
	enum step_kind kind;
	const struct trace_format *format;
	const struct trace_field *fields[4];
};

struct switch_events {
	const struct recording *recording;
	VECTOR(struct switch_event) list;  // one for each event of the recording
	struct tracepoints *decoder;
	bool has[STEP_KINDS];	    // whether an event gives such steps
	bool has_records;	    // those of --switch-events
	const struct event *clock;  // or NULL
};

/** Fails if nothing tells of switches. Call switch_events_fini() either way. */
MUST_CHECK struct error *switch_events_init(struct switch_events *events,
					    const struct recording *recording, enum wall_view view);
void switch_events_fini(struct switch_events *events);

/** A RECORD_BIT() for each type of record that makes a step. */
uint64_t switch_events_records(const struct switch_events *events);

struct step switch_events_read(const struct switch_events *events, const union record *record);

/** Whether @record names the process that perf started. */
bool is_workload_record(const struct sideband *record);

/** An error that says what @view lacks, and how to record it. */
MUST_CHECK struct error *switch_events_refuse(const struct recording *recording,
					      enum wall_view view, const char *lack);

static inline bool event_is_clock(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}
