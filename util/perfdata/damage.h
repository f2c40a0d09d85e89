/**
 * What is wrong with a recording. The reader's files note it as they go, and one warning tells it
 * all: why the recording is incomplete, and what was lost.
 */
#pragma once

#include "util/perfdata/recording.h"

/** Marks the recording as incomplete, for a cause such as "it is truncated". */
PRINTF_LIKE(2, 3) void damage_note(struct recording *recording, const char *format, ...);

/** Gives the warning, if one is due. Call it once the records are indexed. */
void damage_warn(struct recording *recording, struct diagnostics *diagnostics);
