#include <sys/stat.h>

#include "cmd/sample_input.h"
#include "ui/script/perf_json.h"

struct options {
	struct sample_options samples;
	struct string_vector operands;
};

static const struct cli_option option_group[] = {
	{ "to-json", 0, CLI_STRING, offsetof(struct options, samples.output), CLI_FILE,
	  "write the samples here; --force replaces a file that exists" },
	{ 0 },
};

static struct error *check(const struct options *options)
{
	const char *path = options->samples.output;
	struct stat status;

	if (options->operands.count != 1 || strcmp(options->operands.items[0], "convert") != 0 ||
	    !path)
		return error_new("usage: perfsift data convert --to-json FILE [options]");
	if (!options->samples.input.force && !stat(path, &status) && S_ISREG(status.st_mode) &&
	    status.st_size)
		return error_new("%s exists; use --force to replace it", path);
	return NULL;
}

static struct error *run(struct invocation *invocation, const struct options *options)
{
	AUTO(sample_input_fini) struct sample_input input = { 0 };
	struct error *error =
		check(options) ?: sample_input_open(&input, invocation, &options->samples, true);

	if (error)
		return error;
	input_warn_if_empty(&input.replay);
	return perf_json_write(&input.replay, &input.window, input.shown,
			       invocation_output(invocation));
}

struct error *data_command(struct invocation *invocation)
{
	struct options options = { 0 };
	const struct cli_group groups[] =
		SAMPLE_OPTION_GROUPS(&options.samples, { option_group, &options });
	struct cli cli = { groups, .operands = &options.operands };
	struct error *error = cli_parse(&cli, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	sample_options_fini(&options.samples);
	vector_fini(&options.operands);
	return error;
}
