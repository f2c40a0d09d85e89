/** How a command ends. */
#pragma once

#include "cmd/cli/command.h"

/** Whether PERFSIFT_MESSAGES asks for lines of JSON on standard error. */
bool messages_are_json(void);

/** Prints the warnings and then @error, which it frees, and returns the exit status. */
int exit_status_announce(struct invocation *invocation, struct error *error);
