/**
 * Warnings about names that are missing or in doubt: one for each cause, with its share of the
 * samples, its heaviest DSOs and its cure. A trivial share goes unmentioned, unless of a wrong
 * build.
 */
#pragma once

#include "util/profile/profile.h"
#include "util/replay/replay.h"

/** @profile has been resolved. With @shows_lines, the lack of source lines is a cause too. */
void name_warnings_of_profile(const struct replay *replay, const struct profile *profile,
			      bool shows_lines);

/** The samples whose own address is in one DSO. */
struct dso_samples {
	const struct dso *dso;	// NULL for those in none
	uint64_t samples;
	uint64_t in_kernel;  // of those, how many were taken in the kernel
	uint64_t lined;	     // how many have source lines
	uint64_t unnamed;    // how many have no symbol
	uint64_t unlined;    // and how many have a symbol but no source line, if one was wanted
};

/** For a command that has no profile. No DSO occurs twice among the @count at @dsos. */
void name_warnings_of_counts(const struct replay *replay, const struct dso_samples *dsos,
			     size_t count);
