/** The inputs of a command that works on a profile. Several are read one by one, and merged. */
#pragma once

#include "cmd/input.h"
#include "util/analysis/input_keys.h"
#include "util/profile/pprof_file.h"
#include "util/replay/request.h"

/** What the input holds, which the defaults of a report depend on. */
struct input_traits {
	bool has_stacks;
	bool has_branches;
	bool prefers_branches;	// it was recorded for their sake
	struct input_keys keys;
};

struct sources {
	struct invocation *invocation;
	const struct input_options *options;  // with the paths of lists in their place
	struct replay replay;  // of the input that is open; its recording is NULL if there is none
	struct pprof_file stored;  // in place of the replay; its head is NULL if there is none
	struct input_traits traits;
	const char *title;  // the inputs' base names; it lasts as long as the invocation

	// Set before sources_read(), this keeps several inputs open, for the code in their images.
	bool keeps_inputs;
	VECTOR(struct replay) kept;
	VECTOR(struct image *) images;	// by function, if there are several inputs; or NULL
};

/** Names the inputs at @paths in a few words. */
const char *sources_title(const struct string_vector *paths, struct arena *arena);

/** Opens the first input, for its traits. Call sources_fini() whether or not it succeeds. */
MUST_CHECK struct error *sources_open(struct sources *sources, struct invocation *invocation,
				      const struct input_options *options, bool wants_symbols);

/** Fills the empty @profile. With several inputs, has_stacks is only now known, and was assumed. */
MUST_CHECK struct error *sources_read(struct sources *sources, const struct request *request,
				      struct profile *profile);

void sources_fini(struct sources *sources);
