/** The inputs of a command that works on one profile, into which several are merged. */
#pragma once

#include "cmd/source.h"

struct sources {
	struct invocation *invocation;
	const struct input_options *options;
	struct input_list inputs;
	struct input_traits traits;
	const char *title;  // the inputs' base names; it lasts as long as the invocation

	struct source *first;  // from sources_open() until sources_read()
	// Borrowed from the only input. With several, the recording and the head are NULL.
	struct replay replay;
	struct pprof_file stored;

	// Set before sources_read(), this keeps several inputs open, for the code in their images.
	bool keeps_inputs;
	size_t most_kept;  // load_open_subject() sets keeps_inputs unless there are more than this
	VECTOR(struct source *) kept;
	VECTOR(struct image *) images;	// by function, if there are several inputs; or NULL
};

/** Opens the first input, for its traits. Call sources_fini() whether or not it succeeds. */
MUST_CHECK struct error *sources_open(struct sources *sources, struct invocation *invocation,
				      const struct input_options *options, bool wants_symbols);

/**
 * Fills the empty @profile, once. With several inputs, has_stacks is only now known, and was
 * assumed.
 */
MUST_CHECK struct error *sources_read(struct sources *sources, const struct request *request,
				      struct profile *profile);

void sources_fini(struct sources *sources);
