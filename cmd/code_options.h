/** The options of the commands that show machine code and source. */
#pragma once

#include "cmd/cli/cli.h"

/** A zeroed struct holds the defaults. */
struct code_options {
	struct string_vector prefixes;
	const char *syntax;
};

extern const struct cli_option code_option_group[];

MUST_CHECK struct error *code_options_check(const struct code_options *options);
bool code_options_want_intel(const struct code_options *options);
void code_options_fini(struct code_options *options);
