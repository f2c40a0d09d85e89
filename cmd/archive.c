#include "cmd/input.h"
#include "cmd/protect.h"
#include "util/aggregate/sample_pass.h"
#include "util/archive/pack.h"

static const struct cli_option option_group[] = {
	{ "output", 'o', CLI_STRING, 0, CLI_FILE,
	  "ends in .tar, .tar.bz2, .gz, .xz or .zst (default: RECORDING.tar.bz2)" },
	{ 0 },
};

static char *default_output(const char *recording)
{
	size_t length = strlen(recording);

	if (!strcmp(recording, "-"))
		return xstrdup("perf.data.tar.bz2");
	while (length && recording[length - 1] == '/')
		length--;
	return xasprintf("%.*s.tar.bz2", (int)length, recording);
}

static struct error *list_files(const struct replay *replay, bool by_branch,
				struct manifest *manifest)
{
	AUTO(profile_fini) struct profile profile;
	// Split DWARF files come to light only when lines are looked up.
	AUTO(request_fini)
	struct request request = { .stacks = true, .lines = true, .by_branch = by_branch };

	if (by_branch)
		request_label(&request, "branch_from");
	else if (replay_has_field(replay, PERF_SAMPLE_ADDR))
		request_label(&request, "data_addr");
	profile_init(&profile);

	struct error *error = sample_pass_run(replay, &request, &profile);

	if (!error)
		manifest_add(manifest, replay, &profile);
	return error;
}

static struct error *write_archive(struct invocation *invocation, const struct replay *replay,
				   const char *output)
{
	AUTO(manifest_fini) struct manifest manifest = { 0 };
	struct error *error = list_files(replay, false, &manifest);

	if (!error && replay_has_field(replay, PERF_SAMPLE_BRANCH_STACK))
		error = list_files(replay, true, &manifest);
	if (!error)
		error = pack_write(&manifest, output, &invocation->diagnostics);
	if (error)
		return error;

	struct text *text = &invocation_output(invocation)->text;

	text_add_visible(text, output);
	text_printf(text, " holds %zu file%s. Give it to --archive, or unpack it into ~/.debug.\n",
		    manifest.file_count, text_plural(manifest.file_count));
	return NULL;
}

struct error *archive_command(struct invocation *invocation)
{
	AUTO(input_options_fini) struct input_options input = { 0 };
	AUTO(replay_fini) struct replay replay = { 0 };
	const char *named = NULL;
	const struct cli_group groups[] = {
		{ recording_option_group, &input },
		{ option_group, (void *)&named },
		{ symbol_option_group, &input },
		{ 0 },
	};
	struct error *error =
		cli_parse(&(struct cli){ groups, .operands = &input.paths }, invocation);

	if (error || invocation->asked_for_help)
		return error;

	const char *recording = input.paths.count ? input.paths.items[0] : "perf.data";
	AUTO_FREE char *output = named ? xstrdup(named) : default_output(recording);

	error = protect_inputs(invocation, &input, output);
	if (error)
		return error;
	return pack_check_name(output) ?: input_open(invocation, &input, true, &replay)
					  ?: write_archive(invocation, &replay, output);
}
