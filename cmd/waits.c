#include "cmd/common/query_options.h"
#include "ui/waits/waits_output.h"

enum {
	DEFAULT_ROWS = 10,
	DEFAULT_DEPTH = 4
};

struct options {
	struct wait_options rows;
	uint64_t limit, path_tid;
	bool is_whole;
	const char *lists, *format;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option option_group[] = {
	{ "show", 0, CLI_STRING, AT(lists),
	  CLI_VALUE("LIST", .kind = CLI_IS_LIST, CLI_CHOICES(WAIT_LIST_NAMES)), "(default: all)" },
	{ "top", 'n', CLI_LIMIT, AT(limit), CLI_N_OR_ALL,
	  "show the first N rows of each list (default: 10 in text, or else all)" },
	{ "depth", 0, CLI_LIMIT, AT(rows.depth), CLI_N_OR_ALL,
	  "tell stacks apart by their N innermost functions (default: 4 in text, or else all)" },
	{ "per-thread", 0, CLI_FLAG, AT(rows.is_per_thread), NULL,
	  "keep the stacks of threads of one name apart" },
	{ "path-to", 0, CLI_COUNT, AT(path_tid), CLI_VALUE("TID"),
	  "end the critical path in this thread (default: the last to run)" },
	{ "full", 0, CLI_FLAG, AT(is_whole), NULL,
	  "show whole names in text, and all wakers and waiters" },
	CLI_TABLE_FORMAT_OPTION(AT(format)),
	{ 0 },
};

static struct error *parse_lists(const char *text, unsigned *lists)
{
	static const char *const names[] = { WAIT_LIST_NAMES };
	AUTO_FREE char *copy = xstrdup(text ?: "");

	for (char *rest = copy, *word; (word = list_next(&rest, ""));) {
		size_t i = 0;

		while (i < ARRAY_LEN(names) && strcasecmp(word, names[i]) != 0)
			i++;
		if (i == ARRAY_LEN(names))
			return error_new(
				"--show: '%s' is not threads, causes, stacks, futexes or path",
				word);
		*lists |= 1U << i;
	}
	*lists = *lists ?: ~0U;
	return NULL;
}

static struct error *run(struct invocation *invocation, const struct options *options)
{
	struct query *query = &invocation->query;
	enum table_format format = table_format_choose(options->format, invocation->given.output);
	struct waits_style style = { .limit = options->limit, .is_whole = options->is_whole };
	struct wait_options rows = options->rows;

	if (!style.limit || !rows.depth)
		return error_new("--%s: 0 would show nothing; give a larger number, or 'all'",
				 style.limit ? "depth" : "top");
	if (rows.depth == CLI_NO_LIMIT_GIVEN)
		rows.depth = format == TABLE_TEXT ? DEFAULT_DEPTH : CLI_ALL;
	if (style.limit == CLI_NO_LIMIT_GIVEN)
		style.limit = format == TABLE_TEXT ? DEFAULT_ROWS : CLI_ALL;
	if (query->filter.event)
		return error_new("--event: waits makes its own events from all that were recorded");
	query->wall = query->critical_path = true;
	query->needs.path_tid = options->path_tid;
	waits_request(&query->needs);

	invocation->given.no_itrace = true;
	struct error *error =
		parse_lists(options->lists, &style.lists) ?: prepare_query(invocation);

	if (!error && query->inputs.count > 1)
		return error_new("waits reads one input; 'report --wall' sums several");
	if ((error = error ?: query_stacks(query, &invocation->answer)))
		return error;

	AUTO(waits_fini) struct waits waits;

	waits_init(&waits, &invocation->answer.subject, rows);
	if (format == TABLE_TEXT)
		waits_text_write(&waits, style, invocation_output(invocation));
	else
		waits_table_write(&waits, style, format, invocation_output(invocation));
	return NULL;
}

struct error *waits_command(struct invocation *invocation)
{
	struct options options = { .rows.depth = CLI_NO_LIMIT_GIVEN, .limit = CLI_NO_LIMIT_GIVEN };
	const struct cli_group groups[] = SAMPLE_GROUPS(invocation, { option_group, &options },
							{ output_option_group, invocation });
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	return error || invocation->asked_for_help ? error : run(invocation, &options);
}
