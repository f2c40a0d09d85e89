#include <sys/stat.h>

#include "cmd/common/query_options.h"
#include "ui/script/script_output.h"

static const struct cli_option option_group[] = {
	{ "to-json", 0, CLI_STRING, offsetof(struct invocation, given.output), CLI_FILE,
	  "write the samples here; --force replaces a file that exists" },
	{ 0 },
};

static struct error *check(const struct query_words *given, const struct string_vector *operands)
{
	const char *path = given->output;
	struct stat status;

	if (operands->count != 1 || strcmp(operands->items[0], "convert") != 0 || !path)
		return error_new("usage: perfsift data convert --to-json FILE [options]");
	if (!given->force && !stat(path, &status) && S_ISREG(status.st_mode) && status.st_size)
		return error_new("%s exists; use --force to replace it", path);
	return NULL;
}

struct error *data_command(struct invocation *invocation)
{
	AUTO_VECTOR struct string_vector operands = { 0 };
	const struct cli_group groups[] = SAMPLE_GROUPS(invocation, { option_group, invocation });
	struct error *error = cli_parse(&(struct cli){ groups, .operands = &operands }, invocation);

	if (error || invocation->asked_for_help)
		return error;
	invocation->query.needs.symbols = true;
	error = check(&invocation->given, &operands) ?: prepare_query(invocation) ?: ask_for_samples(invocation, NULL);
	return error ?: perf_json_write(&invocation->answer, invocation_output(invocation));
}
