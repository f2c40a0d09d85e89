/** Running a command's screens on the terminal. */
#pragma once

#include "cmd/cli/command.h"
#include "ui/screen/screen.h"

/** Whether standard output is a terminal that can show screens. If not, print text instead. */
bool interactive_is_possible(void);

/**
 * Calls @open to push the first screen, and runs until the last one closes. Every screen is freed
 * by then. If a job is still running, the process ends here instead, after printing the warnings.
 */
MUST_CHECK struct error *interactive_run(struct invocation *invocation,
					 void (*open)(struct app *app, void *context),
					 void *context);
