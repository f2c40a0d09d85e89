/** From report's options and what the input holds to what is read, analysed and shown. */
#pragma once

#include "cmd/common/query_options.h"
#include "util/report/report.h"

/** A zeroed struct holds the defaults, but for a negative percent_limit. */
struct row_options {
	struct layout_options layout;
	struct naming naming;
	const char *graph, *time_quantum, *parallelism;
	enum cli_choice children, group, branch_stack;
	bool inverted, mem_mode, branch_history, total_cycles, skips_empty;
	uint64_t leading_member;
	double percent_limit;  // negative if it was not given
};

extern const struct cli_option row_option_group[];

/** It points into itself, so it must not move. */
struct report_plan {
	struct layout layout;
	struct report_options report;
};

/**
 * Replaces the plan, which starts zeroed, and adds what it needs to @request. Call
 * report_plan_fini() whether or not it succeeds.
 */
MUST_CHECK struct error *report_plan_make(struct report_plan *plan, struct invocation *invocation,
					  const struct row_options *rows,
					  struct input_traits traits, struct request *request);

/** Plans by @traits, reads the inputs, and plans again, as only then are all labels known. */
MUST_CHECK struct error *report_plan_read(struct report_plan *plan, struct invocation *invocation,
					  const struct row_options *rows,
					  struct input_traits traits);

/** Then selects, and makes the rows. */
void report_plan_run(const struct report_plan *plan, struct answer *answer, struct report *report);
void report_plan_fini(struct report_plan *plan);
