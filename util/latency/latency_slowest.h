/** Keeps the longest of the calls that it is offered, and names their stacks. */
#pragma once

#include "util/latency/pairing.h"

struct slow_frame {
	struct place place;
	const char *symbol;  // or NULL; set by slowest_finish()
};

struct slow_call {
	uint64_t start_ns, inclusive_ns, exclusive_ns;
	uint64_t serial;  // in order of the calls' ends
	uint32_t path;
	int32_t pid, tid;
	char *comm;			  // or NULL
	VECTOR(struct slow_frame) stack;  // innermost first
};

/** Set the limit and zero the rest. */
struct slowest {
	uint64_t limit;
	VECTOR(struct slow_call) calls;
	uint64_t offered;
	uint64_t least_ns;  // that a call must take to get in
};

void slowest_offer(struct slowest *slowest, const struct paired_call *call);

/** Leaves the longest calls, in order; of equal ones, those that ended first. */
void slowest_finish(struct slowest *slowest, const struct replay *replay);
void slowest_fini(struct slowest *slowest);
