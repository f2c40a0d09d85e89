/** How a command ends. */
#pragma once

#include "cmd/cli/command.h"

/** Prints the warnings and then @error, which it frees, and returns the exit status. */
int verdict_announce(struct invocation *invocation, struct error *error);
