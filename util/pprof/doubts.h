/** Warnings in their stored form. What was doubtful of a recording is so of what is made from it.
 */
#pragma once

#include "util/base/diagnostics.h"
#include "util/pprof/pprof.h"

/** Those of the warnings that pass @test, or NULL if none does. It borrows their strings. */
Pprof__Doubts *doubts_store(const struct diagnostics *diagnostics,
			    bool (*test)(const struct warning *warning), struct arena *arena);

/** Whether a reader of the stored samples could not work @warning out again. */
bool doubt_outlasts_recording(const struct warning *warning);

/** What of the input is used, and so which of its doubts matter. */
struct doubt_scope {
	bool names, stacks, off_cpu;
};

/** Gives @doubts, which may be NULL, again as warnings about @input. */
void doubts_recall(const Pprof__Doubts *doubts, const char *input, struct doubt_scope scope,
		   struct diagnostics *diagnostics);
