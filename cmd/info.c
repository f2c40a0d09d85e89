#include "cmd/common/query_options.h"
#include "ui/info/info_output.h"

struct options {
	struct info_style style;
	const char *format;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option option_group[] = {
	{ "verbose", 'v', CLI_FLAG, AT(style.verbose), NULL, "list every place that was tried" },
	CLI_TABLE_FORMAT_OPTION(AT(format)),
	{ 0 },
};

struct error *info_command(struct invocation *invocation)
{
	struct answer *answer = &invocation->answer;
	AUTO(inventory_fini) struct inventory inventory = { 0 };
	struct options options = { 0 };
	enum table_format format = TABLE_TEXT;
	const struct cli_group groups[] = {
		{ input_option_group, invocation },
		{ option_group, &options },
		{ output_option_group, invocation },
		{ symbol_option_group, invocation },
		{ 0 },
	};
	struct error *error = cli_parse(
		&(struct cli){ groups, .operands = &invocation->given.paths }, invocation);

	if (error || invocation->asked_for_help)
		return error;
	invocation->query.needs.symbols = true;
	format = table_format_choose(options.format, invocation->given.output);
	invocation->given.no_itrace = true;
	error = prepare_query(invocation) ?: ask_for_samples(invocation, NULL);
	error = error ?: query_sum(answer, &INVENTORY_REQUEST);
	if (error)
		return error;
	inventory_init(&inventory, &answer->replay, answer->profile);
	options.style.archive = invocation->query.archive;
	options.style.archive_folder = answer->archive.folder.path;
	if (format == TABLE_TEXT)
		info_print(&inventory, &options.style, &invocation_output(invocation)->text);
	else
		info_table_write(&inventory, &options.style, format, invocation_output(invocation));
	return NULL;
}
