/**
 * The test for runs that were made in pairs. Both runs of a pair met the same machine, so only the
 * ratios within pairs count, and nothing is scaled. See Documentation/internals/comparing.md.
 */
#pragma once

#include "util/compare/paired_runs.h"
#include "util/gate/significance.h"

enum {
	LEAST_PAIRS = 6
};

/** The share of the chance of a false alarm that is left for the verdict, after the early looks. */
#define LAST_LOOK_SHARE 0.8

/** What is judged of a run as a whole, beside its total. */
enum timing {
	TIMING_WAITING,
	TIMING_KERNEL,
	TIMING_CRITICAL_PATH,
	TIMINGS
};

static const char *const timing_names[TIMINGS] = { "[waiting]", "[kernel]", "[critical path]" };

struct run_pair {
	size_t runs[2];	 // positions among the measurements' runs
	struct run_facts facts[2];
};

struct run_pairs {
	VECTOR_FIELDS(struct run_pair);
};

struct paired_test {
	const struct run_pairs *pairs;	     // two or more
	const struct weight *judged_totals;  // of each run, without what is filtered out or ignored
	double look_share;		     // of the chance of a false alarm
	double threshold;		     // the least growth that will be one
};

/** The share for a look after that many @pairs, or 0 if there is none to be taken then. */
double paired_look_share(size_t pairs);

/** As significance_init(). A timing that the runs lack has NAN as its costs. */
void paired_significance_init(struct significance *result, struct change timings[TIMINGS],
			      const struct measurements *in, const struct paired_test *test);
