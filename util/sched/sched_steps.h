/** What each record says about the scheduler. */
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

struct sched_stack {
	const char *const *names;
	size_t depth;
};

/** The stacks of one batch, which workers name side by side. */
struct sched_stacks {
	struct string_vector names;
	struct u64_vector ends;	 // among the names, for each record
	GAP_BETWEEN_WORKERS;
};

// The positions of a step's numbers and strings.
enum {
	STEP_HOST_TID,
	STEP_OTHER_HOST_TID,
	STEP_STATE,
	STEP_PRIORITY,
	STEP_FROM_CPU = 2,
	STEP_TO_CPU,
	STEP_RUNTIME_NS = 2,
	STEP_OTHER_COMM = 0,
	STEP_COMM,  // only in a switch
};

struct sched_step {
	const union record *record;
	struct trace_values values;  // whose row is the kind
	struct sched_stack stack;
};

void sched_steps_find_events(struct trace_table *table, const struct recording *recording);

/** False if @record has no step. The stack is left to the caller. */
static inline bool sched_step_read(struct sched_step *step, const struct trace_table *table,
				   const union record *record)
{
	const struct record_head *head = &record->head;

	step->record = record;
	// Both tell of each wake-up, and sched_waking comes first, in the thread of the waker.
	if (head->type == PERF_RECORD_SAMPLE)
		return trace_table_read(table, &record->sample, &step->values) &&
		       (step->values.row != SCHED_STEP_WAKEUP ||
			!(table->sampled >> SCHED_STEP_WAKING & 1));
	if (head->type == PERF_RECORD_FORK || head->type == PERF_RECORD_COMM)
		step->values.row = SCHED_STEP_TASK;
	else
		step->values.row =
			head->type == PERF_RECORD_LOST ? SCHED_STEP_LOST : SCHED_STEP_ARRIVE;
	return step->values.row != SCHED_STEP_ARRIVE || !(head->misc & PERF_RECORD_MISC_SWITCH_OUT);
}

/** Names up to @limit functions of the stack, but for those of the scheduler itself. */
void sched_stacks_add(struct sched_stacks *stacks, const struct sample *sample,
		      struct sample_view *view, uint64_t limit);
