/** A line on standard error that shows how far a long job has come, if that is a terminal. */
#pragma once

#include <semaphore.h>

#include "util/base/diagnostics.h"
#include "util/system/parallel.h"

struct progress {
	const struct diagnostics *diagnostics;
	struct background painter;
	sem_t stop;
};

/** Nothing is shown during the first second. */
void progress_start(struct progress *progress, const struct diagnostics *diagnostics);

/** Erases the line. Call it before anything else is written; it may be called again. */
void progress_stop(struct progress *progress);
