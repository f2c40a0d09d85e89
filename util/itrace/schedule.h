/** What the kernel's records say about a trace: who ran where, and where some of it was lost. */
#pragma once

#include "util/perfdata/recording.h"

/** A thread's time on a CPU. */
struct turn {
	uint64_t since_ns;
	uint64_t left_ns;  // UINT64_MAX if no record says
	int32_t cpu, pid, tid;
};

/** A thread begins, or begins a new program. */
struct birth {
	uint64_t time_ns;
	int32_t tid;
	int32_t forked_from;  // the thread whose stack it has a copy of; or 0
};

/** The kernel stopped tracing, as the buffer was full. */
struct truncation {
	int32_t cpu, tid;
	uint64_t offset;
};

struct schedule {
	VECTOR(struct turn) turns;    // by CPU, then by time
	VECTOR(struct birth) births;  // by time
	VECTOR(struct truncation) truncations;
	struct u64_map pid_of_tid;
};

/** Call schedule_fini() whether or not it succeeds. */
MUST_CHECK struct error *schedule_read(struct schedule *schedule,
				       const struct recording *recording);
void schedule_fini(struct schedule *schedule);

/** The last turn on @cpu to begin by @time_ns, or else its first; NULL if it has none. */
const struct turn *schedule_turn_at(const struct schedule *schedule, int32_t cpu, uint64_t time_ns);

/** The next on the same CPU, or NULL. */
static inline const struct turn *schedule_turn_after(const struct schedule *schedule,
						     const struct turn *turn)
{
	return turn != &vector_last(&schedule->turns) && turn[1].cpu == turn->cpu ? turn + 1 : NULL;
}

/** When the first thread after @time_ns is born; UINT64_MAX if none is. */
uint64_t schedule_next_birth(const struct schedule *schedule, uint64_t time_ns);
