/** Command-line options as tables. Parsing, --help, completion and errors all walk the same rows.
 */
#pragma once

#include "cmd/cli/command.h"

static inline bool cli_chosen(enum cli_choice choice, bool otherwise)
{
	return choice == CLI_UNSET ? otherwise : choice == CLI_ON;
}

enum cli_type {
	CLI_FLAG,	      // bool; --no-NAME clears it
	CLI_CHOICE,	      // enum cli_choice, from --NAME or --no-NAME
	CLI_REPEATS,	      // uint64_t: how often the switch is given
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

enum cli_kind {
	CLI_IS_TEXT,	// which the command checks; any choices are only offered
	CLI_IS_CHOICE,	// one of the choices, in any case; the command gets it as the row spells it
	CLI_IS_LIST,	// choices with commas between them, which the command checks
	CLI_IS_FILE,
	CLI_IS_FOLDER,
};

/** What an option's value may be. */
struct cli_value {
	const char *name;  // as the help shows it
	enum cli_kind kind;
	const char *const *choices;		   // ended by NULL; capitals are a placeholder
	const char *(*choice)(size_t index);	   // or from another table; NULL past the last
	const char *(*about)(const char *choice);  // for shells that explain; may be NULL
	bool is_long;				   // the choices are too many for the help
	const char *after;  // completion starts anew after this, as after the @ of @FILE
	bool only_after;    // and offers nothing until then
	const char *joint;  // a repeated option adds to its value, with this between; or NULL
};

#define CLI_VALUE(...) (&(const struct cli_value){ .name = __VA_ARGS__ })
#define CLI_CHOICES(...) .choices = ((const char *const[]){ __VA_ARGS__, NULL })
#define CLI_ONE_OF(name, ...) CLI_VALUE(name, .kind = CLI_IS_CHOICE, CLI_CHOICES(__VA_ARGS__))
#define CLI_TABLE_FORMAT CLI_ONE_OF("FORMAT", "text", "json", "csv")
#define CLI_TABLE_FORMAT_OPTION(offset)                            \
	{                                                          \
		"format", 0, CLI_STRING, offset, CLI_TABLE_FORMAT, \
			"(default: by the ending of -o, or text)"  \
	}
#define CLI_N_OR_ALL CLI_VALUE("N|all", CLI_CHOICES("all"), .is_long = true)
#define CLI_FILE CLI_VALUE("FILE", .kind = CLI_IS_FILE)
#define CLI_FOLDER CLI_VALUE("DIR", .kind = CLI_IS_FOLDER)
#define CLI_INPUT(name) CLI_VALUE(name, .kind = CLI_IS_FILE, .after = "@")
#define CLI_NAME_LIST \
	CLI_VALUE("LIST", .kind = CLI_IS_FILE, .after = "file://", .only_after = true, .joint = ",")

/** Lists of sort keys; the columns also have the measures, such as overhead. */
extern const struct cli_value cli_sort_keys, cli_columns;

/** NULL past the last. */
const char *cli_value_choice(const struct cli_value *value, size_t index);

struct cli_option {
	const char *name;
	char letter;  // or 0
	enum cli_type type;
	size_t offset;			// of its value in the group's struct
	const struct cli_value *value;	// NULL for a switch
	const char *help;		// which the value's choices are put in front of
};

/** Adds the option's choices and help, as one line without its end. */
void cli_explain(const struct cli_option *option, struct text *text);

/** Replaces @word by the choice that it names, or refuses it. */
MUST_CHECK struct error *cli_match_choice(const struct cli_option *option, const char **word);

static inline bool cli_is_switch(const struct cli_option *option)
{
	return option->type == CLI_FLAG || option->type == CLI_CHOICE ||
	       option->type == CLI_REPEATS;
}

static inline bool cli_is_negatable(const struct cli_option *option)
{
	return cli_is_switch(option) && !starts_with(option->name, "no-");
}

/** NULL unless left_out.c has a row for @option, which is -x, --name or --no-name. */
MUST_CHECK struct error *left_out_refuse(const char *command, const char *option,
					 bool may_be_abbreviated);

/** One way to write an option, and where its value goes. */
struct cli_spelling {
	const struct cli_option *option;  // NULL for --help
	void *value;
	bool negated;
};

/** @word is NULL for an option that stands alone, and must last. */
MUST_CHECK struct error *cli_store(const struct cli_spelling *spelling, const char *word,
				   struct arena *arena);

struct cli_group {
	const struct cli_option *options;  // ended by one without a name
	void *values;
};

struct cli {
	const struct cli_group *groups;	 // ended by one without options
	struct string_vector *operands;	 // NULL if the command takes none
	bool passes_on;	 // the first operand ends the options, since the rest are another program's
};

/** Whether an earlier group has an option of the same name, which then takes its place. */
bool cli_is_shadowed(const struct cli *cli, const struct cli_option *option);

#define cli_each_option(option, cli)                                                    \
	for (const struct cli_group *group_ = (cli)->groups; group_->options; group_++) \
		for (const struct cli_option *option = group_->options; (option)->name; \
		     (option)++)                                                        \
			if (!cli_is_shadowed(cli, option))

/** The first of the group's options whose value is not zero, as it is by default; or NULL. */
const struct cli_option *cli_first_given(struct cli_group group);

/** Fills in the groups' values; or writes help or completions, and sets asked_for_help. */
MUST_CHECK struct error *cli_parse(const struct cli *cli, struct invocation *invocation);
