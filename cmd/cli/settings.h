/** The settings of ~/.perfconfig, as defaults for the options that a command line leaves out. */
#pragma once

#include "cmd/cli/cli.h"

/** @given has the names of the options that the command line gave, without any "no-". */
void settings_apply(const struct cli *cli, struct invocation *invocation,
		    const struct interner *given);
