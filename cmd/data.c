#include <sys/stat.h>

#include "cmd/input.h"
#include "cmd/view.h"
#include "ui/export/perf_json.h"
#include "util/replay/sample_pass.h"

struct options {
	struct input_options input;
	struct view_options view;
	struct string_vector operands;
	const char *path;
};

static const struct cli_option option_group[] = {
	{ "to-json", 0, CLI_STRING, offsetof(struct options, path), "FILE",
	  "write the samples here; --force replaces a file that exists" },
	{ 0 },
};

static struct error *check(const struct options *options)
{
	struct stat status;

	if (options->operands.count != 1 || strcmp(options->operands.items[0], "convert") != 0 ||
	    !options->path)
		return error_new("usage: perfsift data convert --to-json FILE [options]");
	if (!options->input.force && !stat(options->path, &status) && S_ISREG(status.st_mode) &&
	    status.st_size)
		return error_new("%s exists; use --force to replace it", options->path);
	return NULL;
}

static struct error *run(struct invocation *invocation, const struct options *options)
{
	AUTO(request_fini) struct request request = { 0 };
	AUTO(view_fini) struct view view;
	AUTO(replay_fini) struct replay replay = { 0 };
	AUTO(window_fini) struct window window = { 0 };
	struct error *error = view_init(&view, &options->view, false, &request) ?: check(options);

	error = error ?: input_redirect_output(invocation, &options->input, options->path);
	error = error ?: input_open(invocation, &options->input, true, &replay);
	error = error ?: sample_pass_window(&replay, &request, &window);
	if (error)
		return error;
	input_warn_if_empty(&replay);
	return perf_json_write(&replay, &window,
			       (struct sample_view_options){ &view.selection, .sites = view.sites },
			       invocation_output(invocation));
}

struct error *data_command(struct invocation *invocation)
{
	struct options options = { 0 };
	const struct cli_group groups[] = {
		{ recording_option_group, &options.input },
		{ option_group, &options },
		{ SAMPLE_OPTION_GROUP, &options.view },
		{ symbol_option_group, &options.input },
		{ 0 },
	};
	struct cli cli = { groups, " --to-ctf --tod --all -v --verbose ", &options.operands,
			   NOT_FOR_SAMPLES };
	struct error *error = cli_parse(&cli, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	input_options_fini(&options.input);
	vector_fini(&options.operands);
	return error;
}
