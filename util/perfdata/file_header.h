/** The start of a perf.data, and the tables of events and features that it points to. */
#pragma once

#include "util/perfdata/recording.h"

enum {
	MAGIC_SIZE = 8
};

/** Whether these MAGIC_SIZE bytes begin a perf.data. */
bool file_header_has_magic(const void *bytes);

/** Reads the header of the first stream, which spans its whole file, and narrows it to the records.
 */
MUST_CHECK struct error *file_header_read(struct recording *recording,
					  struct diagnostics *diagnostics);
