/** From a query to what the profiles for compilers are written of: one program, and its counts. */
#pragma once

#include "util/fdo/code_flow.h"
#include "util/fdo/program.h"

struct feedback_options {
	const char *binary;			// or NULL for the one with most samples
	bool refuses_branches, needs_branches;	// if neither, it goes by the first input
	uint64_t gcc_version;			// the major one; or 0 for the binary's
};

/** It starts zeroed, and points into itself. */
struct feedback {
	const struct feedback_options *options;
	struct program program;
	struct code_flow flow;
	const char *event;
	struct diagnostics *diagnostics;
};

/** Adds its needs to @query, and reads it. Call feedback_fini() whether or not it succeeds. */
MUST_CHECK struct error *feedback_read(struct feedback *feedback, struct query *query,
				       struct answer *answer,
				       const struct feedback_options *options);
void feedback_fini(struct feedback *feedback);
