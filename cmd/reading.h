/**
 * Reading the inputs of a command, a few side by side, and handing them on in the order given. So
 * the result, the warnings and the first error depend on neither the jobs nor their timing.
 */
#pragma once

#include "cmd/source.h"

struct reading {
	struct invocation *invocation;
	const struct input_options *options;  // its paths are not used
	const struct input_list *inputs;
	const struct request *request;
	const struct request *base_request;  // for side 0 in its place; or NULL
	struct source *first;  // the first input, if it is open already; it is taken over
	bool keeps_open;       // else a source is closed before it is handed on
	bool allows_repeats;   // of a recording on one side, without a warning

	/**
	 * Takes over a source that has been read, labelled and filtered; @is_left_out if --where
	 * took all its samples.
	 */
	struct error *(*take)(void *context, struct source *source, bool is_left_out);
	void *context;

	struct interner keys;  // of all the labels that the inputs have; the caller frees it
};

/** Follows input_prepare(). */
MUST_CHECK struct error *reading_run(struct reading *reading);

/** Declares the keys that were not read in @profile too, so that messages can offer them. */
void reading_declare_keys(const struct reading *reading, struct profile *profile);

void reading_fini(struct reading *reading);
