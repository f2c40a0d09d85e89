#include "cmd/browse.h"
#include "cmd/interactive.h"
#include "ui/info/header.h"
#include "ui/info/stats.h"
#include "ui/report/report_table.h"
#include "ui/report/report_text.h"
#include "ui/write/colour.h"

struct options {
	struct load_options load;
	struct row_options rows;
	struct report_style style;
	const char *widths, *colour, *format_name;
	enum table_format format;
	bool stdio, tui, header, header_only, stats;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option output_option_group[] = {
	{ "format", 0, CLI_STRING, AT(format_name), CLI_TABLE_FORMAT,
	  "(default: by the ending of -o, or text)" },
	{ "stdio", 0, CLI_FLAG, AT(stdio), NULL, "print the report as text" },
	{ "tui", 0, CLI_FLAG, AT(tui), NULL, "browse the report (default: on a terminal)" },
	{ "stdio-color", 0, CLI_OPTIONAL_STRING, AT(colour),
	  CLI_ONE_OF("WHEN", "always", "never", "auto"), "(default: auto)" },
	{ "field-separator", 't', CLI_STRING, AT(style.separator), CLI_VALUE("SEP"),
	  "put SEP between columns" },
	{ "column-widths", 'w', CLI_STRING, AT(widths), CLI_VALUE("LIST"),
	  "fix the widths of the columns" },
	{ "quiet", 'q', CLI_FLAG, AT(style.quiet), NULL, "leave out the headings" },
	{ "header", 0, CLI_FLAG, AT(header), NULL, "describe the recording first" },
	{ "header-only", 0, CLI_FLAG, AT(header_only), NULL, "only describe the recording" },
	{ "stats", 0, CLI_FLAG, AT(stats), NULL, "only count the records of each type" },
	{ 0 },
};

static struct error *parse_style(struct options *options, int fd)
{
	const char *when = options->colour ?: "auto";
	bool always = !*when || !strcmp(when, "always"), automatic = !strcmp(when, "auto");

	options->style.colour = always || (automatic && colour_is_wanted(fd));
	for (const char *at = options->widths; at && *at;) {
		char *end;
		unsigned long width = strtoul(at, &end, 10);

		if (end == at || (*end && *end != ',') || width > UINT16_MAX)
			return error_new("-w: '%s' is not a list of widths such as 8,0,40",
					 options->widths);
		vector_push(&options->style.widths, width);
		at = end + (*end == ',');
	}
	return report_style_check(&options->style);
}

static void write_text(const struct options *options, const struct report_plan *plan,
		       const struct report *report, const struct recording *recording,
		       struct output *output)
{
	struct report_style style = options->style;

	if (options->header && !style.quiet)
		header_print(recording, &output->text);
	else if (!style.quiet)
		text_add(
			&output->text,
			"# To display the perf.data header info, please use --header/--header-only options.\n#\n");
	style.filter = &plan->view.filter;
	style.by_weight = plan->request.by_weight;
	report_text_write(report, &style, output);
}

static bool asks_for_graphs(const struct options *options)
{
	return options->rows.inverted ||
	       (options->rows.graph && !starts_with(options->rows.graph, "n"));
}

static bool asks_for_stacks(const struct options *options)
{
	return asks_for_graphs(options) || options->rows.children == CLI_ON ||
	       options->load.view.skip_inner || options->load.view.parent;
}

static struct error *make_plan(struct report_plan *plan, const struct options *options,
			       struct input_traits traits)
{
	struct row_options rows = options->rows;

	if (options->format !=
	    TABLE_TEXT) {  // a table has no graphs, and its own rows for each event
		rows.graph = "none";
		rows.group = rows.group ?: CLI_OFF;
	}
	report_plan_fini(plan);

	struct error *error = report_plan_init(plan, &rows, &options->load.view, traits);

	request_event(&plan->request, options->load.event);
	return error;
}

static struct error *write_report(struct invocation *invocation, const struct options *options,
				  struct sources *sources)
{
	AUTO(report_plan_fini) struct report_plan plan = { 0 };
	AUTO(profile_fini) struct profile profile;

	profile_init(&profile);
	if (options->header && sources->stored.head)
		return error_new(
			"--header: %s is a pprof profile, which has no header; give -i the recording",
			sources->stored.path);

	struct error *error = make_plan(&plan, options, sources->traits)
				      ?: sources_read(sources, &plan.request, &profile);
	struct input_traits traits = sources->traits;

	traits.keys.profile = &profile;
	error = error ?: make_plan(&plan, options, traits);
	error = error
			?: selection_choose_event(&plan.view.selection, &profile,
						  options->load.event);
	if (error)
		return error;
	if (!sources->traits.has_stacks && profile.entries.count && asks_for_stacks(options))
		diagnostics_warn(&invocation->diagnostics, 1,
				 "%s has no call chains; record with 'perf record -g'",
				 sources->title);
	if (plan.request.by_branch && asks_for_stacks(options))
		diagnostics_warn(
			&invocation->diagnostics, 1,
			"branches are counted, which have no call chains; give --no-branch-stack for those");

	AUTO(selection_fini) struct selection selection;
	AUTO(report_fini) struct report report;

	diagnostics_begin_stage(&invocation->diagnostics, "sorting", 0);
	plan.report.jobs = input_jobs(&options->load.input);
	plan.view.selection.may_borrow = true;
	view_select(&plan.view, &options->load.view, &profile, &invocation->diagnostics,
		    &selection);
	report_init(&report, &profile, &selection, &plan.report);
	if (options->format == TABLE_TEXT)
		write_text(options, &plan, &report, sources->replay.recording,
			   invocation_output(invocation));
	else
		report_table_write(&report, options->format, invocation_output(invocation));
	return NULL;
}

static struct error *describe_recording(struct invocation *invocation,
					const struct options *options)
{
	AUTO(replay_fini) struct replay replay = { 0 };
	struct input_options input = options->load.input;

	input.sole_reader = options->header_only ? "--header-only" : "--stats";

	struct error *error = input_open(invocation, &input, false, &replay);

	if (error)
		return error;
	if (options->header || options->header_only)
		header_print(replay.recording, &invocation_output(invocation)->text);
	if (!options->header_only)
		stats_print(replay.recording, &invocation_output(invocation)->text);
	return NULL;
}

static struct error *check_format(struct options *options)
{
	struct error *error =
		table_format_choose(options->format_name, options->load.output, &options->format);
	bool describes = options->header || options->header_only || options->stats;

	if (error)
		return error;
	if (options->format != TABLE_TEXT &&
	    (describes || options->style.separator || options->widths))
		return error_new(
			"--header, --stats, -t and -w are for text; leave them out with JSON or CSV");
	if (options->format != TABLE_TEXT && asks_for_graphs(options))
		return error_new(
			"JSON and CSV reports have no call graphs; use 'perfsift stacks' or 'perfsift functions'");
	return NULL;
}

/** The first option that asks for text, or NULL. */
static const char *text_option(const struct options *options)
{
	return options->stdio		  ? "--stdio"
	       : options->load.output	  ? "-o"
	       : options->format_name	  ? "--format"
	       : options->header_only	  ? "--header-only"
	       : options->stats		  ? "--stats"
	       : options->style.separator ? "-t"
					  : NULL;
}

static struct error *check_tui(const struct options *options)
{
	if (options->tui && text_option(options))
		return error_new("--tui cannot be used with %s, which asks for text",
				 text_option(options));
	if (options->tui && !interactive_is_possible())
		return error_new(
			"--tui: standard output is not a terminal that can show screens; check TERM, or use --stdio");
	return NULL;
}

static struct error *run(struct invocation *invocation, struct options *options)
{
	AUTO(sources_fini) struct sources sources = { 0 };
	AUTO(report_plan_fini) struct report_plan trial = { 0 };
	const struct input_options *input = &options->load.input;
	struct error *error = check_tui(options) ?: check_format(options);

	// Planned once before the input is read, so that a mistyped option is refused at once.
	error = error
			?: make_plan(&trial, options,
				     (struct input_traits){ .has_branches = true,
							    .keys.is_unread = true });
	error = error ?: input_redirect_output(invocation, input, options->load.output);
	error = error ?: parse_style(options, invocation->output.fd);
	if (error)
		return error;
	if (options->header_only || options->stats)
		return describe_recording(invocation, options);

	bool browses = !text_option(options) && interactive_is_possible();

	error = sources_open(&sources, invocation, input,
			     browses || trial.request.symbols || trial.request.lines);
	if (error)
		return error;
	if (options->header && sources.inputs.count > 1)
		return error_new("--header describes one recording; give -i once");
	return browses ? browse(invocation, &options->load, &options->rows, options->style.widths,
				&sources)
		       : write_report(invocation, options, &sources);
}

struct error *report_command(struct invocation *invocation)
{
	struct options options = { .rows.percent_limit = -1 };
	const struct cli_group groups[] =
		LOAD_OPTION_GROUPS(&options.load, { row_option_group, &options.rows },
				   { output_option_group, &options });
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	load_options_fini(&options.load);
	vector_fini(&options.style.widths);
	return error;
}
