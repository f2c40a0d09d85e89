/**
 * The one way in. A query says which inputs to read, where their files are, which samples count and
 * what is needed of them. Its answer is a profile, the runs of a comparison, or the samples of one
 * recording in time order.
 */
#pragma once

#include "util/archive/unpack.h"
#include "util/compare/comparison.h"
#include "util/locate/symbol_options.h"
#include "util/query/source.h"
#include "util/select/subject.h"

/** Zero is the default of everything but the diagnostics. */
struct query {
	struct input_list
		inputs;	 // in order of side; if there are none, perf.data or the archive's
	struct new_labels labels;  // for every sample of the result
	struct symbol_options files;
	const char *buildid_dir;  // or NULL for perf's own
	const char *archive;	  // in its place; or NULL
	struct itrace_options itrace;
	bool raw_stacks;  // as in struct replay_options

	struct filter filter;
	bool off_cpu, wall, critical_path;     // see query_wall_view()
	struct request needs;		       // beyond those of the filter
	struct comparison_options comparison;  // if there are several sides

	size_t most_kept_open;	// up to so many inputs stay open, for the code in their images
	uint64_t jobs;
	struct diagnostics *diagnostics;
};

/** It starts zeroed, and points into itself. Call answer_fini() whether or not a query succeeds. */
struct answer {
	const struct query *query;
	struct subject subject;	       // its jobs and titles are known once anything has been asked
	struct comparison comparison;  // if there are several sides
	struct profile *profile;       // that of either, once it has been read
	struct input_traits traits;    // until then, a guess from the first input

	const struct source *only;	// the one input, while it is open; or NULL
	struct replay replay;		// borrowed from that; else the recording is NULL
	VECTOR(struct image *) images;	// by function, if several inputs were kept open
	struct window window;		// the filter's times and CPUs, in that recording
	const bool *events;		// for each, whether the filter wants it; NULL for all

	bool misses_focus;  // which has been warned of
	struct input_list inputs;
	struct source *first;  // from when it is opened until it is read
	VECTOR(struct source *) kept;
	struct unpacked_archive archive;
	struct symbol_cache *symbols;
	struct arena arena;
};

void query_fini(struct query *query);
void answer_fini(struct answer *answer);

/** Reads the inputs with their stacks, symbols and inlined calls, and fills in the whole subject.
 */
MUST_CHECK struct error *query_stacks(const struct query *query, struct answer *answer);

/** Reads no more than is needed, and selects from it. The subject gets no routines. */
MUST_CHECK struct error *query_profile(const struct query *query, struct answer *answer);

/** Opens the first input, which must be a recording, for its header or for query_stream(). */
MUST_CHECK struct error *query_samples(const struct query *query, struct answer *answer);

/** Fails if the one recording, or a binary, changed while the answer was drawn from it. */
MUST_CHECK struct error *query_check_inputs(const struct answer *answer);

// The steps of query_profile(), for a caller whose needs depend on the input, or that selects
// again.

/** Opens the first input, for its traits. This step may be left out. */
MUST_CHECK struct error *query_open(const struct query *query, bool wants_symbols,
				    struct answer *answer);

/** Reads all inputs, and merges them or, if there are several sides, matches them. */
MUST_CHECK struct error *query_read(const struct query *query, struct answer *answer);

/** @may_borrow the profile's entries, if neither will change. */
void query_select(const struct answer *answer, bool may_borrow, struct selection *selection);

/** Looks up the lines that @wanted needs and @read lacks, if the one recording is open. */
void query_add_lines(struct answer *answer, const struct request *wanted, struct request *read);

/** After query_samples(): sums all samples into the subject's profile, with no filter. */
MUST_CHECK struct error *query_sum(struct answer *answer, const struct request *request);

/** The events that are to be made from switches, unless the filter names a recorded one. */
static inline enum wall_view query_wall_view(const struct query *query)
{
	if (query->critical_path || query->needs.path_tid)
		return query->wall ? WALL_ALL_AND_PATH : WALL_PATH;
	return query->wall ? WALL_ALL : query->off_cpu ? WALL_OFF_CPU : WALL_NONE;
}

static inline bool query_compares(const struct query *query)
{
	return query->inputs.count && vector_last(&query->inputs).side;
}
