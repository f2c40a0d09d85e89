/**
 * Pairs the entries in a recording with their exits, and hands out each call as it ends.
 *
 * System calls and probes (`f` with `f__return`) are found by themselves, and nest within a thread.
 * Any other two events are paired on request: within a thread, or by a field, across threads.
 * Memory follows the calls that are open and the distinct call paths, not the number of calls.
 */
#pragma once

#include "util/base/interner.h"
#include "util/query/query.h"
#include "util/replay/stack_walk.h"

struct pairing_options {
	const char *start, *end;  // the names of two events; both NULL to find pairs by itself
	const char *key;	  // fields that both have, with commas between; or NULL
	bool wants_stacks;
	bool prefers_trace;  // a hardware trace, which is otherwise used if no events can be paired
};

/** Something that is called: a system call, a probed function, or the pair that was asked for. */
struct callee {
	const char *name;
	bool is_syscall;
	uint64_t unpaired_entries, unpaired_exits;
};

/** A chain of open calls. Path 0 is the empty one, and a path's number is above its caller's. */
struct call_path {
	uint32_t caller;  // a path
	uint32_t callee;
};

/** Costs come in arrays: nanoseconds first, then each counter that was read with the events. */
struct paired_call {
	uint32_t callee, path;
	uint32_t depth;	    // 0 for a call within no other
	bool is_recursive;  // a call of the same callee is open around it
	int32_t pid, tid;   // at the entry
	const char *comm;   // at the entry; NULL for a thread without a name
	uint64_t start_ns, end_ns;
	const uint64_t *inclusive;
	const uint64_t *exclusive;  // less the calls that were paired within it
	/**
	 * Inclusive, less the calls of the same callee that were paired within it. Their sum counts
	 * recursion once, even if the outermost call never ends.
	 */
	const uint64_t *inclusive_once;

	// The entry's own stack, innermost first, if stacks are wanted and it has one.
	const struct place *stack;
	size_t stack_depth;
};

/** These grow while calls are handed out, and are complete at the end. */
struct pairing {
	VECTOR(struct callee) callees;
	VECTOR(struct call_path) paths;
	struct string_vector counters;	// their names; fixed before the first call
	uint64_t first_ns, last_ns;	// of the recording, within the window; fixed likewise
	struct arena arena;
};

/** Runs on one thread at a time, in order of the calls' ends. @call is good until it returns. */
typedef void pairing_consumer(void *context, const struct pairing *pairing,
			      const struct paired_call *call);

/**
 * Follows query_samples(). The filter tests each call's entry.
 *
 * Fails, with the perf record line that would do, if the recording has nothing to pair. Warns of
 * entries and exits without partners. Call pairing_fini() whether or not it succeeds.
 */
MUST_CHECK struct error *pairing_run(struct pairing *pairing, const struct answer *answer,
				     const struct pairing_options *options,
				     pairing_consumer *consume, void *context);
void pairing_fini(struct pairing *pairing);
