/** Warnings about one recording, which count only the samples that the filter leaves to be shown.
 */
#pragma once

#include "util/profile/profile.h"
#include "util/replay/stack_ends.h"
#include "util/select/filter.h"

void shown_warnings_of_names(const struct replay *replay, const struct profile *profile,
			     const struct filter *filter, bool shows_lines);
void shown_warnings_of_stacks(const struct replay *replay, const struct profile *profile,
			      const struct filter *filter, struct stack_ends *ends);

/** Says what share has no data type, and why. */
void shown_warnings_of_types(const struct replay *replay, const struct profile *profile,
			     const struct filter *filter);
