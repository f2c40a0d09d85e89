/** The options of the commands that show machine code and source. */
#pragma once

#include "cmd/cli/cli.h"
#include "ui/annotate/listing.h"

/** A zeroed struct holds the defaults. */
struct code_options {
	struct string_vector prefixes;
	const char *syntax;
	const char *root;  // --prefix, which code_options_check() turns into one of the prefixes
	uint64_t stripped;
	char *root_rule;

	// Of a listing in a terminal:
	enum cli_choice source;
	const char *percent_type;
	struct annotation_style style;	// whole after code_options_check()
};

extern const struct cli_option code_option_group[], listing_option_group[];

MUST_CHECK struct error *code_options_check(struct code_options *options);
bool code_options_want_intel(const struct code_options *options);
void code_options_fini(struct code_options *options);
