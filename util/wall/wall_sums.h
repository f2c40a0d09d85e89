/**
 * Sums stretches into the events of a wall view.
 *
 * The switches say how long a thread ran, and its clock samples only where. So a sample stands for
 * the running time since the one before, as far as the clock's periods cover that. What they do not
 * cover, such as the kernel's part under a clock of user mode, is marked as not sampled.
 */
#pragma once

#include "util/wall/paths.h"
#include "util/wall/wall_entries.h"

struct summed_thread {
	struct intervals unsampled;	  // the running time since its last sample
	uint64_t unsampled_ns, spare_ns;  // their sum; and what is left of its samples' periods
	uint64_t path_ns;		  // up to which its path is known
	uint64_t ran_ns, running_ns;  // when it last ran within the window, and for how long in all
	uint64_t outlived_ns;	      // for how long it ran or slept after its main thread's exit
	uint64_t linked_ns;	      // when a path last passed from it or to it
	uint64_t woken_ns;	      // when another thread last woke it
	struct interval nap;	      // its last sleep since it was linked, if no thread ended that
};

/** Set the first two members and zero the rest. */
struct wall_sums {
	struct wall_entries *entries;
	const struct window *window;  // whose times are sorted, apart, and exclude their ends

	VECTOR(struct summed_thread) threads;
	struct paths paths;
	struct entry_table path_entries;
	// Of the whole recording, for warnings.
	uint64_t state_ns[WALL_STATES], stackless_ns, lost_ns, futex_ns, totals_ns;
};

struct state_listener wall_sums_listener(struct wall_sums *sums);

void wall_sums_add_sample(struct wall_sums *sums, uint32_t number, const struct step *step);

/** Adds a sleep that BPF measured. */
void wall_sums_add_absence(struct wall_sums *sums, const struct step *step);

/** Adds what is left, and the critical path if it is wanted. */
MUST_CHECK struct error *wall_sums_finish(struct wall_sums *sums);

void wall_sums_fini(struct wall_sums *sums);
