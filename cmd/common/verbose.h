/** The option -v, which shows the time of each stage and the counts of the caches. */
#pragma once

#include "cmd/cli/cli.h"

/** Its values are the invocation itself. */
extern const struct cli_option verbose_option_group[];

/** To standard error, as a table or as PERFSIFT_MESSAGES asks. */
void verbose_print_meters(void);
