/** Running both sides once, under one recording, so that they meet the same machine. */
#pragma once

#include "util/bench/process.h"
#include "util/bench/recorder.h"
#include "util/compare/paired_runs.h"
#include "util/profile/window.h"

enum schedule {
	SCHEDULE_TOGETHER,   // at once, on one CPU
	SCHEDULE_ALTERNATE,  // on all CPUs, with one side stopped while the other has its slice
	SCHEDULE_SERIAL,     // one after the other
};

struct pair_run {
	const char *command;  // as the user gave it; NULL for the candidate of a lone baseline
	size_t variant;	      // its position among the side's commands

	pid_t pid;
	struct process_end end;
	uint64_t start_ns;
	struct intervals stops_ns;  // in which we kept it stopped after that
	// From the recording: see thread_times.h.
	uint64_t running_ns, waiting_ns, critical_path_ns;
	double parallelism;
};

struct pair {
	size_t number;
	enum schedule schedule;
	enum stack_method stacks;
	int first;  // the side that starts
	struct pair_run runs[2];

	int data;		     // the recording, an unnamed file; or -1
	struct u64_map side_of_pid;  // from the recording too
	bool has_kernel, has_losses;
};

/** What lasts from one pair to the next. */
struct pair_runner {
	uint64_t timeout_ns;	 // of a run; 0 to go by the next two
	uint64_t time_limit_ns;	 // of the whole benchmark
	uint64_t longest_ns;	 // of the runs that have ended
	struct recorder recorder;
	struct text failed_output;
};

/**
 * Runs the shell @lines of the sides. If one fails or hangs, its last output is left in the runner.
 * A signal that would end us takes effect once all that was started is gone.
 */
MUST_CHECK struct error *pair_run(struct pair *pair, struct pair_runner *runner,
				  char *const lines[2]);
void pair_fini(struct pair *pair);
