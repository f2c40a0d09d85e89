/**
 * Reading the inputs of a query, a few side by side, and handing them on in the order given. So the
 * result, the warnings and the first error depend on neither the jobs nor their timing.
 */
#pragma once

#include "util/query/query.h"

struct reading {
	struct answer *answer;
	const struct request *request;
	const struct request *base_request;  // for side 0
	bool keeps_open;		     // else a source is closed before it is handed on
	bool allows_repeats;		     // of a recording on one side, which the taker sees to

	/** Takes over a source that has been read; @is_left_out if no sample had the right labels.
	 */
	struct error *(*take)(void *context, struct source *source, bool is_left_out);
	void *context;

	struct interner keys;  // of all the labels that the inputs have
};

/** How to open an input, with all the jobs. */
struct source_options reading_options(const struct answer *answer, bool wants_symbols);

MUST_CHECK struct error *reading_run(struct reading *reading);

/**
 * Makes @profile the answer's, and declares in it the keys that were not read, so that messages can
 * offer them. It is NULL after a failure.
 */
void reading_finish(struct reading *reading, struct profile *profile);

/** Reads into the subject's profile. */
MUST_CHECK struct error *reading_merge(struct answer *answer, const struct request *request);

/** Reads into the comparison. To @request it adds what matching needs. */
MUST_CHECK struct error *reading_compare(struct answer *answer, struct request *request);
