/** Writing a profile in its stored form. The same content always gives the same bytes. */
#pragma once

#include "util/base/diagnostics.h"
#include "util/pprof/pprof.h"

/** What to write of a resolved profile. */
struct pprof_content {
	const struct profile *profile;
	const struct entry *entries;
	size_t entry_count;
	const bool *omits_event;  // for each event; one that has entries is never omitted
	const bool *hides_frame;  // for each frame, whether stacks leave it out
	uint64_t max_stack;	  // frames to keep at the leaf end
	bool inlines;
	const struct diagnostics *diagnostics;	// whose doubts are stored; or NULL
};

/** Appends the uncompressed profile to @bytes. Fails if it is too large to be read again. */
MUST_CHECK struct error *pprof_write(const struct pprof_content *content, unsigned jobs,
				     struct text *bytes);
