/** The verdict on a candidate against its baseline: what changed, why, and what could be seen. */
#pragma once

#include "util/compare/comparison.h"
#include "util/gate/paired.h"
#include "util/report/report.h"

#define TOTAL_NAME "[total]"

/** The greatest share of the candidate's run, from 0 to 1, for the rows that match. */
struct budget {
	const char *glob;
	double limit;
};

struct gate_options {
	double threshold, min_share;  // from 0 to 1
	struct string_vector ignored;
	VECTOR(struct budget) budgets;
	const struct filter *filter;  // that the report was made with
	bool has_exact_names;
	bool accepts_faster;  // a lower total is the work of the code, however low
	double look_share;    // of the chance of a false alarm, in an early look at pairs; or 0
	/** How a long name is shown, so that a glob may be typed that way. */
	const char *(*shorten)(const char *name, struct text *scratch);
};

/** A part of a row's cost, in mean periods of a run at the speed of the baseline's machine. */
struct part {
	const char *name;
	double costs[2];
};

/** Where a change comes from. */
struct gate_origin {
	const char *symbol, *dso;   // the row's own; failing those keys, what changed most in it
	struct string_vector path;  // outermost first; empty without callers
	bool is_path_cut;	    // further callers are left out
	double path_costs[2];
	VECTOR(struct part) lines;
	// Then the lines are only the heaviest of the costlier side, and the other's costs are NAN.
	bool have_lines_moved;
};

enum outcome {
	UNCHANGED,
	REGRESSED,
	IMPROVED
};

struct judged_row {
	const char *name;
	const char **keys;  // one text for each key of the gate; NULL for the total and the timings
	struct change change;
	double shares[2];  // of the run
	enum outcome outcome;
	struct gate_origin origin;  // unless it is unchanged
};

struct judged_budget {
	struct budget budget;
	double shares[2];
	double low, high;  // of the candidate's share
	bool is_exceeded;
};

struct judged_event {
	const char *name, *unit;
	uint64_t samples[2];
	struct judged_row total;
	VECTOR(struct judged_row) rows;	    // those that were tested, the greatest change first
	VECTOR(struct judged_row) timings;  // of whole runs that were made in pairs
	VECTOR(struct judged_budget) budgets;
	double machine_ratio;
	bool is_machine_guessed;
	struct string_vector renames;  // see gate_renames.h
	const char *left_behind;  // a row that grew only in that the others all got faster; or NULL
};

enum gravity {
	BARS_NOTHING,
	BARS_PASS,  // something was not seen, but a failure in the rest is still one
	BARS_VERDICT
};

/** A sentence that belongs with the verdict. Only its subject comes from the input. */
struct caveat {
	const char *subject, *predicate;
	enum gravity gravity;
};

struct gate {
	const struct gate_options *options;
	struct string_vector keys;
	bool has_children;
	struct string_vector runs[2];  // the file of each
	size_t pair_count;	       // 0 unless they were made in pairs
	VECTOR(struct judged_event) events;
	VECTOR(struct caveat) caveats;
	struct string_vector
		blind_spots;  // what was not judged, in phrases with nothing of the input
	size_t regressions, improvements, exceeded_budgets;
	struct arena arena;
};

/**
 * @report is of the comparison's profile, grouped as recorded. It fails for inputs that cannot be
 * compared. The result borrows from all its arguments. Call gate_fini() whether or not it succeeds.
 */
MUST_CHECK struct error *gate_init(struct gate *gate, const struct comparison *comparison,
				   const struct report *report, const struct gate_options *options,
				   struct diagnostics *diagnostics);
void gate_fini(struct gate *gate);

PRINTF_LIKE(4, 5)
void gate_add_caveat(struct gate *gate, enum gravity gravity, const char *subject,
		     const char *predicate, ...);

/** Why there is no verdict, or NULL if there is one. */
const struct caveat *gate_obstacle(const struct gate *gate);

static inline bool gate_fails(const struct gate *gate)
{
	return (gate->regressions || gate->exceeded_budgets) && !gate_obstacle(gate);
}

bool gate_ignores_total(const struct gate_options *options);
