#include "cmd/cli/complete.h"

#include <ctype.h>

void complete_command(const struct command *commands, struct text *answer)
{
	text_add(answer, "words\n\n");
	for (const struct command *command = commands; command->name; command++)
		text_printf(answer, "%s\t%s\n", command->name, command->summary);
	text_add(answer, "help\tlist the commands, or the options of one\n"
			 "--help\tlist the commands\n"
			 "--version\tshow the version\n");
}

static void complete_option(const struct cli *cli, const char *word, struct text *answer)
{
	text_printf(answer, "words\n\n--help\t%s\n", CLI_HELP_HELP);
	cli_each_option(option, cli) {
		AUTO(text_fini) struct text help = { 0 };

		cli_explain(option, &help);
		text_printf(answer, "--%s\t%s\n", option->name, text_string(&help));
		if (option->letter && word[0] && word[1] == option->letter)
			text_printf(answer, "%s\t%s\n", word, text_string(&help));
		// A flag is off anyway, so its negation would only crowd the list.
		if (cli_is_negatable(option) &&
		    (option->type == CLI_CHOICE || starts_with(word, "--no")))
			text_printf(answer, "--no-%s\tthe opposite of --%s\n", option->name,
				    option->name);
	}
}

/** Whether the items from @list up to @end, with or without a sign, have @name. */
static bool is_listed(const char *list, const char *end, const char *name)
{
	for (const char *at = list; at < end; at += strcspn(at, ",") + 1) {
		at += *at == '+' || *at == '-';
		if (starts_with(at, name) && at[strlen(name)] == ',')
			return true;
	}
	return false;
}

/** For @word, whose end from @typed on is the option's value. */
static void complete_value(const struct cli_option *option, const char *word, const char *typed,
			   struct text *answer)
{
	static const char *const kinds[] = { [CLI_IS_TEXT] = "words",
					     [CLI_IS_CHOICE] = "words",
					     [CLI_IS_LIST] = "list",
					     [CLI_IS_FILE] = "files",
					     [CLI_IS_FOLDER] = "folders" };
	const struct cli_value *value = option->value;
	const char *mark = value->after ? strstr(typed, value->after) : NULL, *choice;

	if (value->kind == CLI_IS_FILE && mark != typed)  // elsewhere it is part of a name
		mark = NULL;
	if ((value->only_after && !mark) ||
	    (value->kind == CLI_IS_TEXT && !cli_value_choice(value, 0)))
		return;

	const char *list = mark ? mark + strlen(value->after) : typed, *item = list;

	for (const char *at = list; value->kind == CLI_IS_LIST && *at; at++)
		if (*at == ',' || (at == item && strchr("+-", *at)))
			item = at + 1;
	text_printf(answer, "%s\n%.*s\n", kinds[value->kind], (int)(item - word), word);
	for (size_t i = 0; (choice = cli_value_choice(value, i)); i++)
		if (!is_listed(list, item, choice))
			text_printf(answer, "%.*s\t%s\n",
				    (int)strcspn(choice, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"), choice,
				    value->about ? value->about(choice) : "");
}

/** The option that the first @length bytes of @name spell, or abbreviate without doubt. */
static const struct cli_option *find_long(const struct cli *cli, const char *name, size_t length)
{
	const struct cli_option *found = NULL;
	unsigned count = 0;

	cli_each_option(option, cli) {
		if (strncmp(option->name, name, length) != 0)
			continue;
		if (!option->name[length])
			return option;
		found = option;
		count++;
	}
	return count == 1 ? found : NULL;
}

/** The option in @word that takes a value, if any. @value is set if the word holds that too. */
static const struct cli_option *find_taker(const struct cli *cli, const char *word,
					   const char **value)
{
	*value = NULL;
	if (starts_with(word, "--")) {
		size_t length = strcspn(word, "=");
		const struct cli_option *option = find_long(cli, word + 2, length - 2);

		*value = word[length] ? word + length + 1 : NULL;
		return option && !cli_is_switch(option) ? option : NULL;
	}
	for (const char *letter = word + 1; *letter; letter++) {
		cli_each_option(option, cli) {
			if (option->letter != *letter || cli_is_switch(option))
				continue;
			*value = letter[1] ? letter + 1 : NULL;
			return option;
		}
	}
	return NULL;
}

/** What the words before the cursor leave open. */
struct position {
	const struct cli_option *option;  // that the next word may be a value of
	bool needs_value;		  // even if that word starts with a dash
	bool has_operands, is_past_options;
};

static bool is_value(struct position at, const char *word)
{
	return at.option && (at.needs_value || *word != '-');
}

static void advance(const struct cli *cli, struct position *at, const char *word)
{
	const char *value = word;

	if (is_value(*at, word)) {
		at->needs_value = false;
	} else if (at->is_past_options || *word != '-') {
		at->has_operands = true;
	} else if (!strcmp(word, "--")) {
		*at = (struct position){ .has_operands = at->has_operands,
					 .is_past_options = true };
	} else {
		at->option = find_taker(cli, word, &value);
		at->needs_value = at->option && !value && at->option->type != CLI_OPTIONAL_STRING;
	}
	if (value && at->option && at->option->type != CLI_WORDS)
		at->option = NULL;
}

const char *complete_first_operand(const struct cli *cli, const struct invocation *invocation)
{
	struct position at = { 0 };

	for (int i = 1; i < invocation->argc; i++) {
		advance(cli, &at, invocation->argv[i]);
		if (at.has_operands)
			return invocation->argv[i];
	}
	return NULL;
}

/** A usage such as "timehist|latency [options]" begins with them. */
static void complete_subcommand(const struct command *command, struct text *answer)
{
	const char *name = command->arguments;

	text_add(answer, "words\n\n");
	do {
		int length = (int)strcspn(name, " |");

		text_printf(answer, "%.*s\t%s\n", length, name, command->summary);
		name += length;
	} while (*name++ == '|');
}

void complete_arguments(const struct cli *cli, struct invocation *invocation)
{
	const char *word = invocation->argv[invocation->argc - 1], *value;
	const char *usage = invocation->command->arguments;
	struct text *answer = &invocation->output.text;
	struct position at = { 0 };

	if (strchr(word, '\n'))	 // which the answer could not repeat
		return;
	for (int i = 1; i < invocation->argc - 1; i++)
		advance(cli, &at, invocation->argv[i]);
	if (is_value(at, word)) {
		complete_value(at.option, word, word, answer);
	} else if (*word == '-' && !at.is_past_options) {
		const struct cli_option *option = find_taker(cli, word, &value);

		if (option && value)
			complete_value(option, word, value, answer);
		else if (!value)
			complete_option(cli, word, answer);
	} else if (islower(*usage) && !at.has_operands) {
		complete_subcommand(invocation->command, answer);
	} else if (invocation->command->takes_files) {
		text_add(answer, "files\n\n");
	} else if (!*word && !at.is_past_options) {
		complete_option(cli, word, answer);
	}
}
