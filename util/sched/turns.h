/** Follows each thread and each CPU from step to step, and sums up the turns that end. */
#pragma once

#include "util/sched/sched_steps.h"

enum {
	TURNS_MEMO_SIZE = 2048
};

/** A recent answer of a map, plus 1; or 0. Each step asks for two threads and a CPU. */
struct turns_memo {
	uint32_t key, value;
};

struct whereabouts;
struct occupancy;

/** Set the first four members and zero the rest. */
struct turns {
	struct scheduling *schedule;
	const struct answer *answer;
	const struct sched_options *options;
	bool has_migrations;  // as events; else they are told from the CPUs of the turns
	struct intervals losses;

	VECTOR(struct whereabouts) whereabouts;	 // one for each of the schedule's threads
	VECTOR(struct occupancy) occupancies;	 // and for each of its CPUs
	struct u64_map thread_of_host_tid;	 // the number plus 1, or 0 once it has died
	struct u64_map position_of_cpu, host_tid_of_tid, pid_of_tid, parent_of_tid;
	struct turns_memo thread_memos[TURNS_MEMO_SIZE], cpu_memos[TURNS_MEMO_SIZE];
	struct interval span_ns;
	bool is_in_namespace, sees_idle;
	uint64_t doubtful_turns;  // of followed threads, and not for the start of the recording
};

/** Returns false if the observer wants no more. */
bool turns_take(struct turns *turns, const struct sched_step *step);

/** Completes the schedule. */
void turns_finish(struct turns *turns);
void turns_fini(struct turns *turns);
