/** The text of --help. On a terminal, long lines are wrapped to its width. */
#pragma once

#include "cmd/cli/cli.h"

/** @commands are ended by one without a name. */
void help_list_commands(const struct command *commands, struct output *output);

void help_list_options(const struct cli *cli, const struct command *command, struct output *output);
