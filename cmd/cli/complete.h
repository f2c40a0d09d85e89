/**
 * What the shells' completion asks: `perfsift __complete WORD...`, where the last word is the one
 * at the cursor. The words are unquoted, and no file is read. The answer is empty, or else:
 *
 *     KIND            words, list (which a comma may continue), files or folders
 *     PREFIX          the start of the last word that stays as it is, such as --sort=comm,
 *     WORD<tab>HELP   for words and list: any number, of which the shell picks those that fit
 */
#pragma once

#include "cmd/cli/cli.h"

/** @commands are ended by one without a name. */
void complete_command(const struct command *commands, struct text *answer);

/** The first word after the command that is no option and no value of one; or NULL. */
const char *complete_first_operand(const struct cli *cli, const struct invocation *invocation);

/** For the words that follow the invocation's command, of which there is at least one. */
void complete_arguments(const struct cli *cli, struct invocation *invocation);
