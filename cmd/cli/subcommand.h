/** Commands such as `sched`, whose first operand picks a view with options of its own. */
#pragma once

#include "cmd/cli/cli.h"

struct subcommand {
	const char *name;		   // which three letters or more stand for
	const struct cli_option *options;  // or NULL
	const char *refusal;		   // for one of perf's that is left out; else NULL
};

/** Sends text that has no file of its own to standard error, as perf's `lock` and `stat` do. */
void subcommand_write_to_stderr(struct invocation *invocation);

/**
 * As cli_parse(), with the options of the subcommand that is named, which fill in @values, ahead of
 * the @shared groups. Help without a subcommand has the options of all. @list ends with a row
 * without a name, and @position says which was chosen.
 */
MUST_CHECK struct error *subcommand_parse(const struct subcommand *list, void *values,
					  const struct cli_group *shared,
					  struct invocation *invocation, size_t *position);
