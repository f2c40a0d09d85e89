/** No command overwrites what it reads, under any name. */
#pragma once

#include "cmd/cli/command.h"

/** Refuses @output if writing it would harm an input of the query, or of the command line. */
MUST_CHECK struct error *protect_inputs(const struct invocation *invocation, const char *output);
