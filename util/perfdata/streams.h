/** Makes a file, a pipe or a directory into a recording's streams, which are read by offset. */
#pragma once

#include "util/perfdata/recording.h"

/** Call streams_close() whether or not it succeeds. */
MUST_CHECK struct error *streams_open(struct recording *recording, bool is_stdin,
				      struct diagnostics *diagnostics);
void streams_close(struct recording *recording);

/** Puts a temporary file with what it unpacks to in the place of the first stream. */
MUST_CHECK struct error *streams_unpack(struct recording *recording,
					struct diagnostics *diagnostics);
