#include <unistd.h>

#include "cmd/common/browse.h"
#include "cmd/common/interactive.h"
#include "cmd/common/report_recording.h"
#include "ui/report/report_table.h"
#include "ui/report/report_text.h"
#include "ui/write/colour.h"

struct options {
	struct row_options rows;
	struct report_style style;
	struct code_options code;
	enum cli_choice full_names;
	const char *widths, *colour, *format_name;
	enum table_format format;
	struct recording_options recording;
	const char *socket;
	bool stdio, tui;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option option_group[] = {
	CLI_TABLE_FORMAT_OPTION(AT(format_name)),
	{ "stdio", 0, CLI_FLAG, AT(stdio), NULL, "print the report as text" },
	{ "tui", 0, CLI_FLAG, AT(tui), NULL, "browse the report (default: on a terminal)" },
	{ "stdio-color", 0, CLI_OPTIONAL_STRING, AT(colour),
	  CLI_ONE_OF("WHEN", "always", "never", "auto"), "(default: auto)" },
	{ "field-separator", 't', CLI_STRING, AT(style.separator), CLI_VALUE("SEP"),
	  "put SEP between columns" },
	{ "column-widths", 'w', CLI_STRING, AT(widths), CLI_VALUE("LIST"),
	  "fix the widths of the columns" },
	{ "full-names", 0, CLI_CHOICE, AT(full_names), NULL,
	  "keep long template names (default: --full-names, except on a terminal)" },
	{ "quiet", 'q', CLI_FLAG, AT(style.quiet), NULL, "leave out the headings" },
	{ "socket-filter", 0, CLI_STRING, AT(socket), CLI_VALUE("N"),
	  "count only the CPUs of this socket" },
	{ 0 },
};

static struct error *parse_style(struct options *options, int fd)
{
	options->style.colour = colour_is_chosen(options->colour, fd);
	options->style.short_names =
		!cli_chosen(options->full_names, !isatty(fd) || options->style.separator);
	for (const char *at = options->widths; at && *at;) {
		char *end;
		unsigned long width = strtoul(at, &end, 10);

		if (end == at || (*end && *end != ',') || width > UINT16_MAX)
			return error_new("-w: '%s' is not a list of widths such as 8,0,40",
					 options->widths);
		vector_push(&options->style.widths, width);
		at = end + (*end == ',');
	}
	return report_style_check(&options->style) ?: code_options_check(&options->code);
}

static void write_text(struct invocation *invocation, const struct options *options,
		       const struct report *report)
{
	struct output *output = invocation_output(invocation);
	struct report_style style = options->style;

	if (!style.quiet && !recording_write_header(invocation, &options->recording))
		text_add(
			&output->text,
			"# To display the perf.data header info, please use --header/--header-only options.\n#\n");
	style.filter = &invocation->query.filter;
	style.by_weight = options->rows.mem_mode;
	report_text_write(report, &style, output);
}

static bool asks_for_graphs(const struct options *options)
{
	return options->rows.inverted ||
	       (options->rows.graph && !starts_with(options->rows.graph, "n"));
}

static struct error *write_report(struct invocation *invocation, const struct options *options)
{
	AUTO(report_plan_fini) struct report_plan plan = { 0 };
	struct answer *answer = &invocation->answer;
	bool asks_for_stacks = asks_for_graphs(options) || options->rows.children == CLI_ON ||
			       invocation->query.filter.skip_inner ||
			       invocation->query.filter.on_calls ||
			       invocation->given.tests[FILTER_PARENT];

	if (recording_option_given(&options->recording) && !answer->replay.recording)
		return error_new(
			"%s: %s is a stored profile, which has no header or records; give -i the recording",
			recording_option_given(&options->recording), answer->only->name);

	struct error *error = report_plan_read(&plan, invocation, &options->rows, answer->traits);

	if (error)
		return error;
	if (!answer->traits.has_stacks && answer->profile->entries.count && asks_for_stacks)
		WARN(&invocation->diagnostics, "no-stacks", 1, .input = answer->subject.title);
	if (options->rows.total_cycles && !answer->profile->entries.count)
		WARN(&invocation->diagnostics, "no-samples/cycles", 1,
		     .input = answer->subject.title);
	if (invocation->query.needs.by_branch && asks_for_stacks)
		WARN(&invocation->diagnostics, "no-stacks/branches", 1);

	AUTO(report_fini) struct report report;

	report_plan_run(&plan, answer, &report);

	uint32_t most_events = 0;

	vector_each(table, &report.tables)
		most_events = max_u64(most_events, table->event_count);
	if (most_events && options->rows.leading_member >= most_events)
		return error_new(
			"--group-sort-idx: no table has that many events; they count from 0, and --group puts them side by side");
	if (options->format == TABLE_TEXT)
		write_text(invocation, options, &report);
	else
		report_table_write(&report, options->format, invocation_output(invocation));
	return recording_write_threads(invocation, &options->recording);
}

static struct error *check_format(const struct invocation *invocation, struct options *options)
{
	const char *describes = recording_option_given(&options->recording);

	options->format = table_format_choose(options->format_name, invocation->given.output);
	if (options->format != TABLE_TEXT && describes)
		return error_new("%s is for text; leave it out with JSON or CSV", describes);
	if (options->format != TABLE_TEXT && (options->style.separator || options->widths))
		return error_new("-t and -w are for text; leave them out with JSON or CSV");
	if (options->format == TABLE_CSV && options->rows.layout.hierarchy)
		return error_new(
			"CSV cannot nest rows; use --hierarchy with JSON, or leave it out");
	if (options->format != TABLE_TEXT && asks_for_graphs(options))
		return error_new(
			"JSON and CSV reports have no call graphs; use 'perfsift stacks' or 'perfsift functions'");
	if (options->format !=
	    TABLE_TEXT) {  // a table has no graphs, and its own rows for each event
		options->rows.graph = "none";
		options->rows.group = options->rows.group ?: CLI_OFF;
	}
	return NULL;
}

/** The first option that asks for text, or NULL. */
static const char *text_option(const struct invocation *invocation, const struct options *options)
{
	return options->stdio		    ? "--stdio"
	       : invocation->given.output   ? "-o"
	       : options->format_name	    ? "--format"
	       : options->recording.threads ? "--threads"
	       : options->style.separator   ? "-t"
					    : recording_option_instead(&options->recording);
}

static struct error *check_tui(const struct invocation *invocation, const struct options *options)
{
	if (options->tui && text_option(invocation, options))
		return error_new("--tui cannot be used with %s, which asks for text",
				 text_option(invocation, options));
	if (options->tui && !interactive_is_possible())
		return error_new(
			"--tui: standard output is not a terminal that can show screens; check TERM, or use --stdio");
	return NULL;
}

static struct error *run(struct invocation *invocation, struct options *options)
{
	AUTO(report_plan_fini) struct report_plan trial = { 0 };
	AUTO(request_fini) struct request needs = { 0 };
	struct input_traits guess = { .has_branches = true, .keys.is_unread = true };
	struct error *error = check_tui(invocation, options) ?: check_format(invocation, options);

	invocation->given.shows_parents = true;
	options->rows.skips_empty = options->recording.skip_empty == CLI_ON;
	if (invocation->is_verbose && options->format == TABLE_TEXT)
		options->rows.naming.addresses = options->rows.naming.full_paths = true;
	if (options->socket)
		vector_push(&invocation->given.where,
			    arena_printf(&invocation->arena, "cpu_socket=%s", options->socket));
	invocation->given.no_itrace |= recording_option_instead(&options->recording) != NULL;
	error = error ?: prepare_query(invocation);
	// Planned once before the input is read, so that a mistyped option is refused at once.
	error = error ?: report_plan_make(&trial, invocation, &options->rows, guess, &needs);
	error = error ?: parse_style(options, invocation->output.fd);
	if (error)
		return error;
	if (recording_option_instead(&options->recording))
		return recording_describe(invocation, &options->recording);

	bool browses = !text_option(invocation, options) && interactive_is_possible();

	error = query_open(&invocation->query, browses || needs.symbols || needs.lines,
			   &invocation->answer);
	if (error)
		return error;
	if (recording_option_given(&options->recording) && !invocation->answer.only)
		return error_new("%s describes one recording; give -i once",
				 recording_option_given(&options->recording));
	return browses ? browse(invocation, &options->rows, &options->code, options->style.widths)
		       : write_report(invocation, options);
}

struct error *report_command(struct invocation *invocation)
{
	struct options options = { .rows.percent_limit = -1 };
	const struct cli_group groups[] = PROFILE_GROUPS(
		invocation, { row_option_group, &options.rows }, { option_group, &options },
		{ recording_option_group, &options.recording },
		{ code_option_group, &options.code }, { listing_option_group, &options.code });
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	vector_fini(&options.style.widths);
	code_options_fini(&options.code);
	return error;
}
