/** Completing an option's value. What it may be follows from its row: see struct cli_option. */
#pragma once

#include "cmd/cli/cli.h"

/** Gives the answer of complete.h for @word, whose end from @value on is the option's value. */
void complete_value(const struct cli_option *option, const char *word, const char *value,
		    struct text *answer);
