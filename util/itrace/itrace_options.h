/** Which samples are made of a hardware trace: the letters of perf's --itrace. */
#pragma once

#include "util/base/error.h"

enum {
	ITRACE_MOST_CALLERS = 1024,
	ITRACE_MOST_BRANCHES = 1024,
};

/** A zeroed one makes none, and leaves the trace undecoded. */
struct itrace_options {
	bool instructions;
	uint64_t period;  // between their samples; 0 for one that suits the trace's length
	bool period_is_ns;
	bool sums;  // with a period of 1 and nothing else: a sample stands for as many as its
		    // period
	uint32_t stack_depth, last_branches;  // that each of those samples has; or 0

	bool branches;
	bool calls, returns;	// either leaves out the other branches
	bool tail_calls;	// so these are kept too
	bool ranges;		// each has the branch before it as a branch stack: see sampler.c
	const char *functions;	// only branches within calls of these, with commas between; or NULL

	bool errors;
	bool power;	 // synchronisation points, and changes of the clock's frequency
	unsigned quick;	 // 1 takes only the addresses that packets hold, 2 only those of PSB
};

/** What a profile is made of when the user has not said. */
#define ITRACE_FOR_PROFILES \
	((struct itrace_options){ .instructions = true, .stack_depth = ITRACE_MOST_CALLERS })

/** A sample for every instruction that ran. */
#define ITRACE_FOR_COUNTS ((struct itrace_options){ .instructions = true, .period = 1 })

/** Every branch and every range of instructions between two, exactly once. */
#define ITRACE_FOR_RANGES ((struct itrace_options){ .branches = true, .ranges = true })

/** Wherever a function is entered or left. */
#define ITRACE_FOR_CALLS                              \
	((struct itrace_options){ .branches = true,   \
				  .calls = true,      \
				  .returns = true,    \
				  .tail_calls = true, \
				  .errors = true })

static inline bool itrace_options_decode(const struct itrace_options *options)
{
	return options->instructions || options->branches || options->errors || options->power;
}

/** @unsupported is set to the first of perf's letters that has no effect here, or to 0. */
MUST_CHECK struct error *itrace_options_parse(const char *text, struct itrace_options *options,
					      char *unsupported);
