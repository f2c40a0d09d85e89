/** How a gate's verdict, or the lack of one, reaches the output and the exit status. */
#pragma once

#include "cmd/cli/command.h"
#include "util/gate/gate.h"

/**
 * Takes back the verdict that an earlier run left in the -o file, so that it cannot outlive a gate
 * that is killed. Call it as soon as the options are read.
 */
void gate_verdict_begin(struct invocation *invocation);

/** Writes @gate in the @format, or if that is NULL, by the ending of -o. No verdict is an error. */
MUST_CHECK struct error *gate_verdict_write(struct invocation *invocation, const char *format,
					    struct gate *gate);

/** Passes on how the command ended. An @error, even in the options, goes to the -o file too. */
MUST_CHECK struct error *gate_verdict_end(struct invocation *invocation, const char *format,
					  struct error *error);
