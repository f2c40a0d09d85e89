/**
 * The times for which threads were off the CPU, from a walk of the context switches in time order.
 *
 * One switch can be told up to four times: by a sched_switch sample, a context-switches sample,
 * and switch records of the thread and of the CPU. The first gives the time, the first with a stack
 * gives that, and the others add nothing.
 */
#pragma once

#include "util/profile/window.h"
#include "util/replay/replay.h"

/** The thread slept from the start to the wake-up, and waited for a CPU from then to the end. */
struct absence {
	uint64_t position;  // of the record that says who left, and with what stack
	uint64_t start_ns, wake_ns, end_ns;
	bool has_stack;
	bool is_total;	// a sum that BPF made, which has a length but no time and no CPU
};

struct absence_sum {
	uint64_t count, ns;
};

struct absences {
	VECTOR(struct absence) list;  // by position
	struct interval span_ns;      // from the first sample or switch to the last record
	bool are_from_bpf;
	bool has_switch_records;

	struct absence_sum unfinished;	 // in the list, up to the recording's end
	struct absence_sum across_loss;	 // left out, as are the next two
	uint64_t without_start, without_end;
};

/** Call absences_fini() whether or not it succeeds. */
MUST_CHECK struct error *absences_find(struct absences *absences, const struct replay *replay);

static inline void absences_fini(struct absences *absences)
{
	vector_fini(&absences->list);
}
