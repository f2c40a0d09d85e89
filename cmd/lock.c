#include "cmd/cli/subcommand.h"
#include "cmd/common/query_options.h"
#include "cmd/common/task_options.h"
#include "ui/locks/locks_output.h"

enum {
	CONTENTION,
	REPORT,
	USUAL_DEPTH = 8
};

struct options {
	struct lock_options wanted;
	struct locks_style style;
	const char *keys, *fields, *format;
	bool by_thread, by_address, by_name;
};

#define AT(member) offsetof(struct options, member)
#define MEASURES CLI_VALUE("LIST", .kind = CLI_IS_LIST, .choices = lock_measures)

static const char *type_name(size_t index)
{
	return lock_types[index].name;
}

static const struct cli_option contention_options[] = {
	{ "lock-addr", 'l', CLI_FLAG, AT(by_address), NULL,
	  "contention: a row for each lock, and not for each caller" },
	{ "field-separator", 'x', CLI_STRING, AT(style.separator), CLI_VALUE("TEXT"),
	  "contention: part the columns by this, and give times in nanoseconds" },
	{ 0 },
};

static const struct cli_option report_options[] = {
	{ "combine-locks", 'c', CLI_FLAG, AT(by_name), NULL,
	  "report: one row for the locks of one name" },
	{ 0 },
};

static const struct cli_option option_group[] = {
	{ "threads", 't', CLI_FLAG, AT(by_thread), NULL, "a row for each thread" },
	{ "key", 'k', CLI_STRING, AT(keys), MEASURES,
	  "to sort by (default: wait_total; for report, acquired)" },
	{ "field", 'F', CLI_STRING, AT(fields), MEASURES, "as the columns of the text" },
	{ "entries", 'E', CLI_LIMIT, AT(wanted.row_limit), CLI_N_OR_ALL,
	  "show so many rows (default: all)" },
	{ "type-filter", 'Y', CLI_STRING, AT(wanted.types),
	  CLI_VALUE("TYPES", .kind = CLI_IS_LIST, .choice = type_name, .is_long = true,
		    .joint = ","),
	  "count only these types of lock, such as mutex, rwsem or rwlock:W" },
	{ "lock-filter", 'L', CLI_STRING, AT(wanted.locks), CLI_VALUE("LOCKS", .joint = ","),
	  "count only the locks of these addresses or names" },
	{ "callstack-filter", 'S', CLI_STRING, AT(wanted.functions),
	  CLI_VALUE("NAMES", .joint = ","),
	  "count only waits that have one of these in a name of their stacks" },
	{ "max-stack", 0, CLI_COUNT, AT(wanted.max_stack), CLI_VALUE("N"),
	  "show N frames of a stack, with -v or in a table (default: 8; 0 for all)" },
	{ "quiet", 'q', CLI_FLAG, AT(style.is_quiet), NULL, "leave out the heading" },
	CLI_TABLE_FORMAT_OPTION(AT(format)),
	{ 0 },
};

static const struct subcommand subcommands[] = {
	[CONTENTION] = { "contention", .options = contention_options },
	[REPORT] = { "report", .options = report_options },
	{ "record", .refusal = "perfsift only reads recordings; use 'perf lock record'" },
	{ "script", .refusal = "use 'perfsift script'" },
	{ "info",
	  .refusal =
		  "'perfsift lock contention' lists the locks with -l, and the threads with -t" },
	{ 0 },
};

static struct error *prepare(struct options *options, bool is_report)
{
	struct lock_options *wanted = &options->wanted;
	const char *fields = is_report ? "acquired,contended,avg_wait,wait_total,wait_max,wait_min"
				       : "contended,wait_total,wait_max,avg_wait";
	const char *keys = options->keys ?: is_report ? "acquired" : "wait_total";

	if (options->by_thread && (options->by_address || options->by_name))
		return error_new("--threads and --%s exclude each other",
				 is_report ? "combine-locks" : "lock-addr");
	wanted->grouping = options->by_thread		      ? LOCKS_BY_THREAD
			   : options->by_name		      ? LOCKS_BY_NAME
			   : options->by_address || is_report ? LOCKS_BY_ADDRESS
							      : LOCKS_BY_CALLER;
	wanted->prefers_lockdep = options->style.is_report = is_report;
	wanted->max_stack = wanted->max_stack ?: UINT64_MAX;
	options->style.grouping = wanted->grouping;

	struct error *error = error_wrap(locks_parse_measures(keys, &wanted->order), "--key");

	error = error
			?: error_wrap(locks_parse_measures(options->fields ?: fields,
							   &options->style.columns),
				      "--field");
	return error ?: locks_parse_measures(keys, &options->style.columns);
}

static struct error *run(struct invocation *invocation, struct options *options, bool is_report)
{
	AUTO(locks_fini) struct locks locks = { 0 };
	enum table_format format = table_format_choose(options->format, invocation->given.output);
	struct error *error = prepare(options, is_report);

	invocation->query.needs.symbols = invocation->query.raw_stacks = true;
	error = error ?: prepare_query(invocation) ?: ask_for_samples(invocation, NULL);
	error = error ?: locks_measure(&locks, &invocation->answer, &options->wanted);
	if (error)
		return error;
	options->style.shows_stacks = invocation->is_verbose;
	if (format == TABLE_TEXT) {
		subcommand_write_to_stderr(invocation);
		locks_text_write(&locks, &options->style, invocation_output(invocation));
	} else {
		locks_table_write(&locks, options->wanted.grouping, format,
				  invocation_output(invocation));
	}
	return NULL;
}

struct error *lock_command(struct invocation *invocation)
{
	struct options options = { .wanted = { .max_stack = USUAL_DEPTH, .row_limit = CLI_ALL } };
	const struct cli_group groups[] = {
		{ input_option_group, invocation },
		{ option_group, &options },
		{ output_option_group, invocation },
		{ task_option_group, invocation },
		{ symbol_option_group, invocation },
		{ verbose_option_group, invocation },
		{ 0 },
	};
	size_t view = 0;
	struct error *error = subcommand_parse(subcommands, &options, groups, invocation, &view);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options, view == REPORT);
	vector_fini(&options.wanted.order);
	vector_fini(&options.style.columns);
	return error;
}
