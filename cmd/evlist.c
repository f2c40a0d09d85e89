#include "ui/info/evlist.h"
#include "cmd/common/query_options.h"

#define AT(member) offsetof(struct evlist_options, member)

static const struct cli_option option_group[] = {
	{ "verbose", 'v', CLI_FLAG, AT(verbose), NULL, "show every field of each event's attr" },
	{ "freq", 'F', CLI_FLAG, AT(frequency), NULL, "show the sampling frequency or period" },
	{ "group", 'g', CLI_FLAG, AT(groups), NULL, "show which events form groups" },
	{ "trace-fields", 0, CLI_FLAG, AT(trace_fields), NULL, "show the fields of tracepoints" },
	{ 0 },
};

struct error *evlist_command(struct invocation *invocation)
{
	struct evlist_options options = { 0 };
	const struct cli_group groups[] = {
		{ input_option_group, invocation },
		{ option_group, &options },
		{ 0 },
	};
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (error || invocation->asked_for_help)
		return error;
	invocation->given.no_itrace = true;
	error = prepare_query(invocation) ?: ask_for_samples(invocation, NULL);
	if (!error)
		evlist_print(invocation->answer.replay.recording, &options,
			     &invocation_output(invocation)->text);
	return error;
}
