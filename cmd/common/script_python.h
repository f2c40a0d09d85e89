/** The options of `script` that run, list or start a script in Python. */
#pragma once

#include "cmd/common/query_options.h"
#include "ui/script/script_output.h"

struct python_options {
	const char *script, *language;
	bool lists;
	struct string_vector arguments;
};

extern const struct cli_option python_option_group[];

/**
 * Rewrites `script report NAME WORD...` to run perf's script of that name. True if the command line
 * has that form, in which options may follow the script's arguments.
 */
bool script_python_take_report(struct invocation *invocation);

/** Before the query is prepared: finds the script, or settles where a new one goes. */
MUST_CHECK struct error *script_python_prepare(struct invocation *invocation,
					       struct python_options *options);

/** Lists the scripts that perf has installed. */
MUST_CHECK struct error *script_python_list(struct text *text);
