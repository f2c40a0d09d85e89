#include "cmd/input.h"
#include "ui/text/info_text.h"
#include "util/replay/sample_pass.h"

static const struct cli_option option_group[] = {
	{ "verbose", 'v', CLI_FLAG, offsetof(struct info_style, verbose), NULL,
	  "list every place that was tried" },
	{ 0 },
};

struct error *info_command(struct invocation *invocation)
{
	AUTO(input_options_fini) struct input_options input = { 0 };
	AUTO(replay_fini) struct replay replay = { 0 };
	AUTO(profile_fini) struct profile profile;
	AUTO(inventory_fini) struct inventory inventory = { 0 };
	struct info_style style = { 0 };
	const struct cli_group groups[] = {
		{ recording_option_group, &input },
		{ option_group, &style },
		{ symbol_option_group, &input },
		{ 0 },
	};
	struct error *error =
		cli_parse(&(struct cli){ groups, "", .operands = &input.paths }, invocation);

	profile_init(&profile);
	if (error || invocation->asked_for_help)
		return error;
	error = input_open(invocation, &input, true, &replay)
			?: sample_pass_run(&replay, &INVENTORY_REQUEST, &profile);
	if (error)
		return error;
	inventory_init(&inventory, &replay, &profile);
	style.archive = input.archive;
	style.archive_folder = invocation->archive.folder.path;
	info_print(&inventory, &style, &invocation_output(invocation)->text);
	return NULL;
}
