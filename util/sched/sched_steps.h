/** What each record says about the scheduler. Workers decode these side by side. */
#pragma once

#include "util/perfdata/chunk_reader.h"
#include "util/sched/scheduling.h"
#include "util/select/sample_view.h"
#include "util/tracepoint/trace_table.h"

enum sched_step_kind {
	// The rows of the table of tracepoints.
	SCHED_STEP_SWITCH,
	SCHED_STEP_WAKING,
	SCHED_STEP_WAKEUP,
	SCHED_STEP_NEW,
	SCHED_STEP_MIGRATE,
	SCHED_STEP_RUNTIME,
	// Other records.
	SCHED_STEP_ARRIVE,
	SCHED_STEP_TASK,  // a fork or a name
	SCHED_STEP_LOST,
};

#define SCHED_RECORDS                                                             \
	(RECORD_BIT(PERF_RECORD_SAMPLE) | RECORD_BIT(PERF_RECORD_SWITCH) |        \
	 RECORD_BIT(PERF_RECORD_SWITCH_CPU_WIDE) | RECORD_BIT(PERF_RECORD_FORK) | \
	 RECORD_BIT(PERF_RECORD_COMM) | RECORD_BIT(PERF_RECORD_LOST))

struct sched_step {
	enum sched_step_kind kind;
	const union record *record;
	uint32_t host_tid, other_host_tid;
	struct interned comm, other_comm;  // the first only in a switch
	uint64_t runtime_ns;
	int32_t priority, from_cpu, to_cpu;
	char state;
	uint32_t first_name, depth;  // of its stack, among the names of its batch
};

/** One worker's steps of one batch. */
struct sched_steps {
	VECTOR(struct sched_step) list;
	struct string_vector names;
	GAP_BETWEEN_WORKERS;
};

void sched_steps_find_events(struct trace_table *table, const struct recording *recording);

/** Adds the step of @record, if it has one, and returns that; or NULL. */
struct sched_step *sched_steps_add(struct sched_steps *steps, const struct trace_table *table,
				   const union record *record);

/** Names up to @limit functions of the step's stack, but for those of the scheduler itself. */
void sched_steps_add_stack(struct sched_steps *steps, struct sched_step *step,
			   struct sample_view *view, uint64_t limit);
