#include "cmd/cli/subcommand.h"
#include "cmd/common/query_options.h"
#include "cmd/common/task_options.h"
#include "ui/sched/sched_output.h"

enum {
	TIMEHIST,
	LATENCY,
	USUAL_DEPTH = 5,
	MOST_MARKED_CPUS = 8192,
};

struct options {
	struct sched_options wanted;
	struct timehist timehist;
	const char *priorities, *sort, *cpu, *format;
	enum cli_choice stacks;
	bool only_summary, with_summary, by_thread;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option timehist_options[] = {
	{ "summary", 's', CLI_FLAG, AT(only_summary), NULL,
	  "timehist: show only each thread's sums" },
	{ "with-summary", 'S', CLI_FLAG, AT(with_summary), NULL,
	  "timehist: show them after the events" },
	{ "wakeups", 'w', CLI_FLAG, AT(wanted.wakeups), NULL, "timehist: show who woke whom" },
	{ "migrations", 'M', CLI_FLAG, AT(wanted.migrations), NULL,
	  "timehist: show the moves between CPUs" },
	{ "next", 'n', CLI_FLAG, AT(timehist.shows_next), NULL,
	  "timehist: show the thread that runs next" },
	{ "state", 0, CLI_FLAG, AT(timehist.shows_state), NULL,
	  "timehist: show the state that a thread leaves in, and sum its waits by that" },
	{ "cpu-visual", 'V', CLI_FLAG, AT(timehist.shows_cpus), NULL,
	  "timehist: mark each event in a column for its CPU" },
	{ "show-prio", 0, CLI_FLAG, AT(timehist.shows_priority), NULL,
	  "timehist: show each thread's priority" },
	{ "prio", 0, CLI_STRING, AT(priorities), CLI_VALUE("LIST", .joint = ","),
	  "timehist: show only these priorities, such as 0-99,120" },
	{ "call-graph", 'g', CLI_CHOICE, AT(stacks), NULL,
	  "timehist: show where each thread left the CPU (default: on)" },
	{ "max-stack", 0, CLI_COUNT, AT(wanted.max_stack), CLI_VALUE("N"),
	  "timehist: show N functions of that stack (default: 5; 0 for all)" },
	{ 0 },
};

static const struct cli_option latency_options[] = {
	{ "sort", 's', CLI_STRING, AT(sort),
	  CLI_VALUE("KEYS", .kind = CLI_IS_LIST, .choices = delay_sort_keys),
	  "for latency to sort by (default: avg,max,switch,runtime)" },
	{ "pids", 'p', CLI_FLAG, AT(by_thread), NULL,
	  "latency: a row for each thread, and not for each name" },
	{ "CPU", 0, CLI_STRING, AT(cpu), CLI_VALUE("LIST", .joint = ","),
	  "latency: the same as --cpu" },
	{ 0 },
};

static const struct cli_option format_option[] = {
	CLI_TABLE_FORMAT_OPTION(AT(format)),
	{ 0 },
};

static const struct subcommand subcommands[] = {
	[TIMEHIST] = { "timehist", .options = timehist_options },
	[LATENCY] = { "latency", .options = latency_options },
	{ "record", .refusal = "perfsift only reads recordings; use 'perf sched record'" },
	{ "script", .refusal = "use 'perfsift script'" },
	{ "map", .refusal = "'perfsift sched timehist -V' has a column for each CPU" },
	{ "replay", .refusal = "perfsift only reads recordings" },
	{ "stats", .refusal = "the counters of /proc/schedstat are not read" },
	{ 0 },
};

static struct error *prepare_timehist(struct options *options, enum table_format format)
{
	struct timehist *timehist = &options->timehist;
	AUTO(window_fini) struct window list = { 0 };

	timehist->has_events = !options->only_summary;
	timehist->has_summary = options->only_summary || options->with_summary;
	if (format == TABLE_CSV && timehist->has_events && timehist->has_summary)
		return error_new("CSV holds either the events or, with --summary, the sums");
	if (options->only_summary && (options->wanted.wakeups || options->wanted.migrations))
		return error_new("--summary shows no events; for both, use --with-summary");
	options->wanted.max_stack = timehist->has_events && cli_chosen(options->stacks, true)
					    ? options->wanted.max_stack ?: UINT64_MAX
					    : 0;
	if (!options->priorities)
		return NULL;

	struct error *error = window_parse_cpus(&list, options->priorities);

	vector_extend(&options->wanted.priorities, list.cpus.items, list.cpus.count);
	return error ? error_first(error_new("--prio: '%s' is not a list such as 0-99,120",
					     options->priorities),
				   error)
		     : NULL;
}

static struct error *show_timehist(struct invocation *invocation, struct options *options,
				   enum table_format format)
{
	AUTO(scheduling_fini) struct scheduling schedule = { 0 };
	const struct recording *recording = invocation->answer.replay.recording;
	struct timehist *timehist = &options->timehist;
	bool is_text = format == TABLE_TEXT;

	timehist->output = invocation_output(invocation);
	timehist->format = format;
	timehist->cpu_count = min_u64(recording->features.cpus_available, MOST_MARKED_CPUS);
	timehist->leaves_room_for_next = options->wanted.wakeups;
	options->wanted.observer = timehist;
	if (timehist->has_events)
		options->wanted.observe = is_text ? timehist_text_add : timehist_table_add;
	(is_text ? timehist_text_begin : timehist_table_begin)(timehist);

	struct error *error = scheduling_measure(&schedule, &invocation->answer, &options->wanted);

	(is_text ? timehist_text_end : timehist_table_end)(timehist, error ? NULL : &schedule);
	return error;
}

static struct error *show_latency(struct invocation *invocation, const struct options *options,
				  const struct u32_vector *keys, enum table_format format)
{
	AUTO(scheduling_fini) struct scheduling schedule = { 0 };
	AUTO_VECTOR struct delay_rows rows = { 0 };
	struct error *error =
		scheduling_measure(&schedule, &invocation->answer, &(struct sched_options){ 0 });

	if (error)
		return error;
	delay_rows_make(&rows, &schedule, !options->by_thread, keys);
	if (format == TABLE_TEXT)
		delays_text_write(&rows, invocation_output(invocation));
	else
		delays_table_write(&rows, format, invocation_output(invocation));
	return NULL;
}

static struct error *run(struct invocation *invocation, struct options *options, size_t view)
{
	enum table_format format = table_format_choose(options->format, invocation->given.output);
	struct filter *filter = &invocation->query.filter;
	AUTO_VECTOR struct u32_vector keys = { 0 };
	struct error *error =
		view == TIMEHIST
			? prepare_timehist(options, format)
			: error_wrap(delay_rows_parse_keys(
					     options->sort ?: "avg,max,switch,runtime", &keys),
				     "--sort");

	filter->cpus = options->cpu ?: filter->cpus;
	error = error ?: prepare_query(invocation) ?: ask_for_samples(invocation, NULL);
	error = error ?: scheduling_check(&invocation->answer);
	if (error)
		return error;
	return view == TIMEHIST ? show_timehist(invocation, options, format)
				: show_latency(invocation, options, &keys, format);
}

struct error *sched_command(struct invocation *invocation)
{
	struct options options = { .wanted.max_stack = USUAL_DEPTH };
	const struct cli_group groups[] = {
		{ input_option_group, invocation },
		{ format_option, &options },
		{ output_option_group, invocation },
		{ task_option_group, invocation },
		{ symbol_option_group, invocation },
		{ verbose_option_group, invocation },
		{ 0 },
	};
	size_t view = 0;
	struct error *error = subcommand_parse(subcommands, &options, groups, invocation, &view);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options, view);
	vector_fini(&options.wanted.priorities);
	return error;
}
