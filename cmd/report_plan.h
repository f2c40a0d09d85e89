/** From report's options and what the input holds to what is read, analysed and shown. */
#pragma once

#include "cmd/sources.h"
#include "cmd/view.h"
#include "util/report/report.h"

/** A zeroed struct holds the defaults, but for a negative percent_limit. */
struct row_options {
	struct layout_options layout;
	struct naming naming;
	const char *graph, *time_quantum;
	enum cli_choice children, group, branch_stack;
	bool inverted, mem_mode;
	double percent_limit;  // negative if it was not given
};

extern const struct cli_option row_option_group[];

/** It points into itself, so it must not move. */
struct report_plan {
	struct request request;
	struct view view;
	struct layout layout;
	struct report_options report;
};

/** Call report_plan_fini() whether or not it succeeds. */
MUST_CHECK struct error *report_plan_init(struct report_plan *plan, const struct row_options *rows,
					  const struct view_options *view,
					  struct input_traits traits);
void report_plan_fini(struct report_plan *plan);
