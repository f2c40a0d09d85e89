/** Command-line options as tables. Parsing, --help, completion and errors all walk the same rows.
 */
#pragma once

#include "cmd/cli/command.h"

/** A switch whose default depends on the input. */
enum cli_choice {
	CLI_UNSET,
	CLI_OFF,
	CLI_ON
};

static inline bool cli_chosen(enum cli_choice choice, bool otherwise)
{
	return choice == CLI_UNSET ? otherwise : choice == CLI_ON;
}

enum cli_type {
	CLI_FLAG,	      // bool; --no-NAME clears it
	CLI_CHOICE,	      // enum cli_choice, from --NAME or --no-NAME
	CLI_STRING,	      // const char *
	CLI_OPTIONAL_STRING,  // const char *, which is "" if the option stands alone
	CLI_STRINGS,	      // struct string_vector; the option may be repeated
	CLI_WORDS,	      // the same, and it takes the words that follow, up to the next option
	CLI_COUNT,	      // uint64_t
	CLI_LIMIT,	      // the same, or CLI_ALL for "all"
	CLI_PERCENT,	      // double, from 0 to 100
};

#define CLI_ALL UINT64_MAX
/** A limit can start as this, if its default depends on other options. */
#define CLI_NO_LIMIT_GIVEN (UINT64_MAX - 1)

#define CLI_HELP_HELP "list these options"

/**
 * The value's name also says what a shell completes: FILE (and @FILE, if the help has an @), DIR,
 * KEYS (sort keys), WORDS (of a call graph) or [TYPE:]LIST (script's fields). Otherwise it
 * completes the choices that the help opens with, if any: "a, b or c", or "any of a, b and c",
 * where asides in brackets do not count.
 */
struct cli_option {
	const char *name;
	char letter;  // or 0
	enum cli_type type;
	size_t offset;	// of its value in the group's struct
	const char *value_name;
	const char *help;
};

static inline bool cli_is_switch(const struct cli_option *option)
{
	return option->type == CLI_FLAG || option->type == CLI_CHOICE;
}

static inline bool cli_is_negatable(const struct cli_option *option)
{
	return cli_is_switch(option) && !starts_with(option->name, "no-");
}

struct cli_group {
	const struct cli_option *options;  // ended by one without a name
	void *values;
};

struct cli {
	const struct cli_group *groups;	 // ended by one without options
	/** perf's options that are refused by name, as " --name -x ", with a space on either side.
	 */
	const char *unsupported;
	struct string_vector *operands;	 // NULL if the command takes none
	/** For a command that works on samples: the options that need a profile, likewise. */
	const char *inapplicable;
};

#define cli_each_option(option, cli)                                                    \
	for (const struct cli_group *group_ = (cli)->groups; group_->options; group_++) \
		for (const struct cli_option *option = group_->options; (option)->name; (option)++)

/** The first of the group's options whose value is not zero, as it is by default; or NULL. */
const struct cli_option *cli_first_given(struct cli_group group);

/** Fills in the groups' values; or writes help or completions, and sets asked_for_help. */
MUST_CHECK struct error *cli_parse(const struct cli *cli, struct invocation *invocation);
