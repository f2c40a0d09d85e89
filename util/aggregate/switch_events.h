/** Which events of a recording tell of context switches, and what their samples say. */
#pragma once

#include "util/perfdata/chunk_reader.h"
#include "util/tracepoint/tracepoints.h"

#define OFF_CPU_RECORD_LINE \
	"perf record -g --switch-events -e sched:sched_switch -e sched:sched_waking"
#define SWITCH_RECORDS (RECORD_BIT(PERF_RECORD_SWITCH) | RECORD_BIT(PERF_RECORD_SWITCH_CPU_WIDE))

enum switch_role {
	TELLS_NOTHING,
	TELLS_OF_SWITCH,   // sched_switch
	TELLS_OF_LEAVING,  // context-switches
	TELLS_OF_WAKING,   // sched_waking and sched_wakeup
	TELLS_OF_ABSENCE,  // the whole of one, measured by perf record --off-cpu
};

enum leaving {
	LEAVES_SOMEHOW,
	LEAVES_TO_SLEEP,
	LEAVES_RUNNABLE,
	LEAVES_FOR_GOOD,
};

struct switch_info {
	enum switch_role role;
	enum leaving how;
	uint32_t leaver, other;	 // the other runs next, or is woken; both are ids of the host
};

struct switch_event {
	enum switch_role role;
	const struct trace_format *format;
	const struct trace_field *leaver, *state, *other;
};

struct switch_events {
	VECTOR(struct switch_event) list;  // one for each event of the recording
	struct tracepoints *decoder;
	bool are_from_bpf;  // in which case no other event has a role
	bool has_records;   // those of --switch-events
};

/** Fails if nothing tells of switches. Call switch_events_fini() either way. */
MUST_CHECK struct error *switch_events_init(struct switch_events *events,
					    const struct recording *recording);
void switch_events_fini(struct switch_events *events);

struct switch_info switch_events_read(const struct switch_events *events,
				      const struct sample *sample);
