/**
 * Runs that `bench` made in pairs. They share one profile, in which labels tell each sample's side
 * and pair, and what was measured of its run as a whole.
 */
#pragma once

#include "util/profile/profile.h"
#include "util/profile/request.h"

/** The sides of a comparison of two. */
enum {
	BASE,
	CANDIDATE,
	NO_SIDE
};

static inline const char *side_name(int side)
{
	return side == BASE ? "baseline" : "candidate";
}

#define SIDE_LABEL "bench.side"	 // whose value is a side_name()

/** The labels that are numbers. A run lacks those that were not measured. */
enum run_fact {
	RUN_PAIR,     // the same for both runs; absent from a run that was made only for its stacks
	RUN_VARIANT,  // the same for pairs that ran the same two commands
	RUN_CPU,
	RUN_WAITING,
	RUN_KERNEL,	    // only if it could not be sampled
	RUN_CRITICAL_PATH,  // only if the commands had all CPUs
	RUN_FACTS
};

static const char *const run_fact_labels[RUN_FACTS] = {
	"bench.pair",	    "bench.variant",   "bench.cpu_ns",
	"bench.waiting_ns", "bench.kernel_ns", "bench.critical_path_ns",
};

struct run_facts {
	bool is_of_bench;
	uint64_t values[RUN_FACTS];  // or LABEL_ABSENT
};

/** Asks for the side and, if @wants_facts, for the rest. Inputs that lack them are not warned of.
 */
void paired_runs_request(struct request *request, bool wants_facts);

/** Leaves only the runs of the baseline if @side is 0, and otherwise only the candidate's. */
void paired_runs_keep_side(struct profile *profile, uint32_t side);

struct run_facts paired_runs_facts(const struct profile *profile, labels_id labels);
