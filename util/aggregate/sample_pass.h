/** The second pass: workers take the chunks side by side, and their tallies become one profile. */
#pragma once

#include "util/profile/profile.h"
#include "util/profile/request.h"
#include "util/profile/window.h"
#include "util/replay/stack_ends.h"

/** Reads the request's --time and --cpu, and refuses one that the recording cannot answer. */
MUST_CHECK struct error *sample_pass_window(const struct replay *replay,
					    const struct request *request, struct window *window);

/** Fills the empty @profile, resolved as far as the request asks. */
MUST_CHECK struct error *sample_pass_run(const struct replay *replay, const struct request *request,
					 struct profile *profile);

/**
 * Adds the samples in @window to @profile, which has the recorded events. For a wall view both are
 * empty, and are filled in by the reader.
 */
typedef struct error *sample_reader(const struct replay *replay, const struct request *request,
				    struct window *window, struct profile *profile,
				    struct stack_ends *ends);

/** The usual one, which takes samples in any order. */
MUST_CHECK sample_reader sample_pass_tally;

/** As sample_pass_run(), but it leaves the warnings of names, and of how stacks end, to the caller.
 */
MUST_CHECK struct error *sample_pass_read(const struct replay *replay,
					  const struct request *request, sample_reader *read,
					  struct profile *profile, struct stack_ends *ends);
