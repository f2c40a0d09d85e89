#include "cmd/input.h"
#include "ui/info/info_table.h"
#include "util/aggregate/sample_pass.h"

struct options {
	struct info_style style;
	const char *format, *output;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option option_group[] = {
	{ "verbose", 'v', CLI_FLAG, AT(style.verbose), NULL, "list every place that was tried" },
	{ "format", 0, CLI_STRING, AT(format), CLI_TABLE_FORMAT,
	  "(default: by the ending of -o, or text)" },
	{ "output", 'o', CLI_STRING, AT(output), CLI_FILE,
	  "write here instead of to standard output" },
	{ 0 },
};

struct error *info_command(struct invocation *invocation)
{
	AUTO(input_options_fini) struct input_options input = { 0 };
	AUTO(replay_fini) struct replay replay = { 0 };
	AUTO(profile_fini) struct profile profile;
	AUTO(inventory_fini) struct inventory inventory = { 0 };
	struct options options = { 0 };
	enum table_format format = TABLE_TEXT;
	const struct cli_group groups[] = {
		{ recording_option_group, &input },
		{ option_group, &options },
		{ symbol_option_group, &input },
		{ 0 },
	};
	struct error *error =
		cli_parse(&(struct cli){ groups, .operands = &input.paths }, invocation);

	profile_init(&profile);
	if (error || invocation->asked_for_help)
		return error;
	error = table_format_choose(options.format, options.output, &format);
	error = error ?: input_redirect_output(invocation, &input, options.output);
	error = error ?: input_open(invocation, &input, true, &replay);
	error = error ?: sample_pass_run(&replay, &INVENTORY_REQUEST, &profile);
	if (error)
		return error;
	inventory_init(&inventory, &replay, &profile);
	options.style.archive = input.archive;
	options.style.archive_folder = invocation->archive.folder.path;
	if (format == TABLE_TEXT)
		info_print(&inventory, &options.style, &invocation_output(invocation)->text);
	else
		info_table_write(&inventory, &options.style, format, invocation_output(invocation));
	return NULL;
}
