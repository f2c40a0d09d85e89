/** The filters of a view that follows threads through tracepoints, and has no use for those of
 * code. */
#pragma once

#include "cmd/cli/cli.h"

/** Its values are the invocation. */
extern const struct cli_option task_option_group[];
