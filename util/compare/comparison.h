/**
 * Runs to be compared, in one profile. Each run's share of each compared event is an event of that
 * profile, and the runs of a compared event are one group. So a report of it has every run's cost
 * of every row side by side, and no other part of the analysis needs to know about comparing.
 */
#pragma once

#include "util/base/diagnostics.h"
#include "util/compare/matching.h"

/** A profile that has been read, and the side that it is on. Sides count from 0, the baseline. */
struct comparison_input {
	struct profile profile;
	uint32_t side;
	const char *name;
};

struct run {
	uint32_t side;
	const char *name;   // of its file
	uint64_t identity;  // its "run" label, or LABEL_ABSENT
	size_t size;	    // how many of the given runs it is the sum of: see run_pool.h
};

DEFINE_VECTOR(runs, struct run);

struct comparison {
	struct profile profile;
	struct runs runs;   // in order of side
	struct runs given;  // if runs are split: each distinct one, before any were pooled
	size_t event_count;
};

/** The event of the profile that holds the compared @event in @run. */
static inline uint32_t comparison_event(const struct comparison *comparison, size_t event,
					size_t run)
{
	return event * comparison->runs.count + run;
}

struct comparison_options {
	/** Each value of an input's "run" label is a run. Otherwise each side is one. */
	bool splits_runs;
	size_t most_runs;	// of a side, beyond which they are pooled; 0 for no limit
	bool skips_base_times;	// the baseline is read without the label "time"
	const char *event;	// the only one to compare; or NULL for all that every run has
	struct matching_options matching;
};

/**
 * @inputs are in order of side, and are used up. Events are paired by name, failing that by name
 * less modifiers. Call comparison_fini() whether or not it succeeds.
 */
MUST_CHECK struct error *comparison_init(struct comparison *comparison,
					 struct comparison_input *inputs, size_t count,
					 const struct comparison_options *options,
					 struct diagnostics *diagnostics);
void comparison_fini(struct comparison *comparison);
