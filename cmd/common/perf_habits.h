/** What users of perf type in front of a command, or in place of one. */
#pragma once

#include "cmd/cli/command.h"

/** Takes the options before the command off the words, and turns `mem report` into a report. */
MUST_CHECK struct error *perf_habits_translate(struct invocation *invocation);

/** What to run instead, if @word is one of perf's commands that records; or else NULL. */
MUST_CHECK struct error *perf_habits_refuse(const char *word);
