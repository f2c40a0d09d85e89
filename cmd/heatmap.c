#include "cmd/common/query_options.h"
#include "ui/heatmap/subsecond_heatmap.h"

static const struct cli_option option_group[] = {
	{ "column", 0, CLI_STRING, 0, CLI_VALUE("DURATION"),
	  "the time in each column, such as 100ms (default: 1s, if that suits)" },
	{ 0 },
};

struct error *heatmap_command(struct invocation *invocation)
{
	struct query *query = &invocation->query;
	struct answer *answer = &invocation->answer;
	const char *column = NULL;
	uint64_t column_ns = 0;
	const struct cli_group groups[] = SAMPLE_GROUPS(
		invocation, { option_group, (void *)&column }, { output_option_group, invocation });
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (error || invocation->asked_for_help)
		return error;
	if (column)
		error = error_wrap(window_parse_duration(column, &column_ns), "--column");
	error = error ?: prepare_query(invocation) ?: refuse_stack_options(invocation, "heatmap");
	error = error ?: query_open(query, false, answer);
	if (!error && answer->only && answer->traits.lacks_times)
		return error_new(
			"the samples of %s have no time; record with 'perf record --timestamp'",
			answer->only->name);
	error = error ?: subsecond_heatmap_request(answer, column_ns, &query->needs);
	error = error ?: query_profile(query, answer);
	return error ?: subsecond_heatmap_write(answer, column_ns, invocation_output(invocation));
}
