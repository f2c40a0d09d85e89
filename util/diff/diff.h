/** How each row changed from the first event of its table, the baseline, to the rest. */
#pragma once

#include "util/report/report.h"

enum diff_method {
	DIFF_DELTA_ABS,	 // as DIFF_DELTA, but ordered by size, whatever the sign
	DIFF_DELTA,	 // of the row's share, in percentage points
	DIFF_RATIO,	 // of its periods
	DIFF_WEIGHTED,	 // the difference of its periods, each times its weight
};

struct diff_options {
	enum diff_method method;
	uint64_t old_weight, new_weight;
	uint64_t order;	       // the run whose change orders the rows; 0 for the baseline's share
	double percent_limit;  // which a row's share must reach in some run
	bool baseline_only;    // keep only rows that both the baseline and another run have
};

/** Reads delta, delta-abs, ratio or wdiff:W0,W1. */
MUST_CHECK struct error *diff_parse_method(struct diff_options *options, const char *text);

/** What a row cost in a run, with its children if they are on, and what the whole run did. */
struct share {
	uint64_t period, total;
};

struct share diff_share(const struct report *report, const struct report_table *table, uint32_t row,
			size_t run);

/** NAN if there is none: neither run has the row, or it is a ratio to nothing. */
long double diff_change(const struct diff_options *options, struct share old, struct share new);

/** Chooses and orders the shown rows of every table. Rows that tie keep the report's order. */
void diff_order(struct report *report, const struct diff_options *options);
