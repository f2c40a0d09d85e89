#include "cmd/cli/subcommand.h"
#include "cmd/common/query_options.h"
#include "ui/stat/counts_output.h"

struct options {
	bool groupings[COUNTS_BY_THREAD + 1];
	const char *separator, *format;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option report_options[] = {
	{ "no-aggr", 'A', CLI_FLAG, AT(groupings[COUNTS_BY_CPU]), NULL, "a count for each CPU" },
	{ "per-core", 0, CLI_FLAG, AT(groupings[COUNTS_BY_CORE]), NULL, "for each core" },
	{ "per-die", 0, CLI_FLAG, AT(groupings[COUNTS_BY_DIE]), NULL, "for each die" },
	{ "per-socket", 0, CLI_FLAG, AT(groupings[COUNTS_BY_SOCKET]), NULL, "for each socket" },
	{ "per-node", 0, CLI_FLAG, AT(groupings[COUNTS_BY_NODE]), NULL, "for each NUMA node" },
	{ "per-thread", 0, CLI_FLAG, AT(groupings[COUNTS_BY_THREAD]), NULL,
	  "for each thread that was counted apart" },
	{ "field-separator", 'x', CLI_STRING, AT(separator), CLI_VALUE("TEXT"),
	  "part the columns by this, and leave out the headings" },
	CLI_TABLE_FORMAT_OPTION(AT(format)),
	{ 0 },
};

static const struct subcommand subcommands[] = {
	{ "report", .options = report_options },
	{ "record", .refusal = "perfsift only reads recordings; use 'perf stat record'" },
	{ 0 },
};

static struct error *run(struct invocation *invocation, const struct options *options)
{
	struct counts_writer writer = {
		.format = table_format_choose(options->format, invocation->given.output),
		.separator = options->separator,
	};
	struct count_options wanted = { .observe = counts_write_round, .observer = &writer };

	for (enum count_grouping grouping = 0; grouping < ARRAY_LEN(options->groupings);
	     grouping++) {
		if (options->groupings[grouping] && wanted.grouping)
			return error_new("--no-aggr and the options --per-* exclude each other");
		wanted.grouping = options->groupings[grouping] ? grouping : wanted.grouping;
	}

	struct error *error = prepare_query(invocation) ?: ask_for_samples(invocation, NULL);

	if (error)
		return error;
	if (writer.format == TABLE_TEXT)
		subcommand_write_to_stderr(invocation);
	writer.output = invocation_output(invocation);
	writer.features = &invocation->answer.replay.recording->features;
	error = counts_read(&invocation->answer, &wanted);
	counts_write_end(&writer);
	return error;
}

struct error *stat_command(struct invocation *invocation)
{
	struct options options = { 0 };
	const struct cli_group groups[] = {
		{ input_option_group, invocation },
		{ output_option_group, invocation },
		{ 0 },
	};
	size_t view;
	struct error *error = subcommand_parse(subcommands, &options, groups, invocation, &view);

	return error || invocation->asked_for_help ? error : run(invocation, &options);
}
