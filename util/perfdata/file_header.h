/** The start of a perf.data, and the tables of events and features that it points to. */
#pragma once

#include "util/perfdata/recording.h"

enum {
	MAGIC_SIZE = 8
};

/** Whether these bytes begin as a perf.data does, as far as they go. */
bool file_header_has_magic(const void *bytes, size_t size);

/** Reads the header of the first stream, a whole perf.data, and narrows it to the records. */
MUST_CHECK struct error *file_header_read(struct recording *recording);
