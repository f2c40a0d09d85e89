#include "cmd/cli/help.h"

#include <ctype.h>
#include <sys/ioctl.h>

enum {
	SUMMARY_COLUMN = 16,
	HELP_COLUMN = 32,
	LEAST_ROOM = 24,  // in less, wrapping reads worse than long lines do
	GAP = 2
};

static size_t room_after(const struct output *output, size_t column)
{
	struct winsize size;

	if (ioctl(output->fd, TIOCGWINSZ, &size) || size.ws_col < column + LEAST_ROOM)
		return SIZE_MAX;
	return size.ws_col - column;
}

/** Ends the line that began at @start with @help, which stands at @column. */
static void add_explanation(struct output *output, size_t start, size_t column, const char *help)
{
	struct text *text = &output->text;
	size_t room = room_after(output, column);

	if (room != SIZE_MAX && text->count - start + GAP > column) {
		text_add_char(text, '\n');
		start = text->count;
	}
	text_repeat(text, ' ', (ptrdiff_t)max_u64(start + column, text->count + GAP) - text->count);
	for (const char *space; strlen(help) > room && (space = memrchr(help, ' ', room + 1));
	     help = space + 1)
		text_printf(text, "%.*s\n%*s", (int)(space - help), help, (int)column, "");
	text_printf(text, "%s\n", help);
}

void help_list_commands(const struct command *commands, struct output *output)
{
	struct text *text = &output->text;

	text_add(text, "usage: perfsift COMMAND [options]\n\n"
		       "Analyses Linux perf.data files. The commands are:\n\n");
	for (const struct command *command = commands; command->name; command++) {
		size_t start = text->count;

		text_printf(text, "  %s", command->name);
		add_explanation(output, start, SUMMARY_COLUMN, command->summary);
	}
	text_add(
		text,
		"\nTo begin: perf record -g PROGRAM, and then perfsift report\n"
		"'perfsift COMMAND --help' lists a command's options, and 'man perfsift' says more.\n"
		"'perfsift --version' shows the version.\n");
}

/** An earlier option may have taken the letter. */
static bool owns_letter(const struct cli *cli, const struct cli_option *option)
{
	cli_each_option(first, cli)
		if (first->letter == option->letter)
			return first == option;
	return true;
}

static void add_option(const struct cli *cli, const struct cli_option *option,
		       struct output *output)
{
	struct text *text = &output->text;
	size_t start = text->count;
	AUTO(text_fini) struct text help = { 0 };

	if (option->letter && owns_letter(cli, option))
		text_printf(text, "  -%c, --", option->letter);
	else
		text_add(text, "      --");
	text_printf(text, "%s%s", option->type == CLI_CHOICE ? "[no-]" : "", option->name);
	if (option->value)
		text_printf(text, option->type == CLI_OPTIONAL_STRING ? " [%s]" : " %s",
			    option->value->name);
	cli_explain(option, &help);
	add_explanation(output, start, HELP_COLUMN, text_string(&help));
}

void help_list_options(const struct cli *cli, const struct command *command, struct output *output)
{
	struct text *text = &output->text;

	text_printf(text, "usage: perfsift %s %s\n\n%c%s.\n", command->name, command->arguments,
		    toupper(command->summary[0]), command->summary + 1);
	for (const struct cli_group *group = cli->groups; group->options; group++) {
		text_add_char(text, '\n');
		for (const struct cli_option *option = group->options; option->name; option++)
			if (!cli_is_shadowed(cli, option))
				add_option(cli, option, output);
	}
	add_option(cli, &(struct cli_option){ "help", 'h', .help = CLI_HELP_HELP }, output);
	text_printf(text, "\n'man perfsift-%s' has examples.\n", command->name);
}
