/**
 * Which rows changed between two sides by more than noise. It works on plain numbers; the method
 * and its measured error rates are in Documentation/internals/comparing.md.
 */
#pragma once

#include "util/gate/change.h"
#include "util/profile/items.h"

/** With fewer runs than this on either side, the total is not judged. */
enum {
	LEAST_RUNS_FOR_TOTAL = 3
};

/** Further runs of a side are pooled with these, which tell the noise well enough. */
enum {
	MOST_RUNS_APART = 12
};

struct measurements {
	size_t rows, runs;
	size_t base_runs;	      // these come first; both sides have at least one
	const struct weight *totals;  // of each run, which has samples
	// Periods, at [row * runs + run].
	const uint64_t
		*own;  // rows do not overlap in these, and the machine's speed comes from them
	const uint64_t *judged;	 // the same, or with children
	const bool *is_ignored;	 // for each row; or NULL
	double min_share;	 // from 0 to 1; a row that is smaller on both sides is not tested
	bool is_waiting;	 // which a slower machine does not stretch, so nothing is scaled
	const double *sizes;	 // how many runs each is the sum of; NULL if all are 1
};

struct significance {
	struct change *rows;
	struct change total;   // not scaled; it is tested only with LEAST_RUNS_FOR_TOTAL a side
	double machine_ratio;  // the cost of unchanged code, in the candidate over the baseline
	size_t scaling_rows;   // that had enough samples to tell that; with under 3 it is a guess
	double *run_scales;    // what each run's periods were divided by
};

void significance_init(struct significance *result, const struct measurements *in);
void significance_fini(struct significance *result);
