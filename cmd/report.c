#include <unistd.h>

#include "cmd/input.h"
#include "cmd/report_plan.h"
#include "ui/text/colour.h"
#include "ui/text/header.h"
#include "ui/text/report_text.h"
#include "ui/text/stats.h"
#include "util/replay/sample_pass.h"
#include "util/replay/stack_walk.h"

struct options {
	struct input_options input;
	struct view_options view;
	struct row_options rows;
	struct report_style style;
	const char *widths, *colour;
	bool stdio, header, header_only, stats;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option output_option_group[] = {
	{ "stdio", 0, CLI_FLAG, AT(stdio), NULL, "print the report as text" },
	{ "stdio-color", 0, CLI_OPTIONAL_STRING, AT(colour), "WHEN",
	  "always, never or auto (default: auto)" },
	{ "field-separator", 't', CLI_STRING, AT(style.separator), "SEP",
	  "put SEP between columns" },
	{ "column-widths", 'w', CLI_STRING, AT(widths), "LIST", "fix the widths of the columns" },
	{ "quiet", 'q', CLI_FLAG, AT(style.quiet), NULL, "leave out the headings" },
	{ "header", 0, CLI_FLAG, AT(header), NULL, "describe the recording first" },
	{ "header-only", 0, CLI_FLAG, AT(header_only), NULL, "only describe the recording" },
	{ "stats", 0, CLI_FLAG, AT(stats), NULL, "only count the records of each type" },
	{ 0 },
};

static const char unsupported[] =
	" -D --dump-raw-trace -v --verbose --tasks --mmaps --ignore-vmlinux -m --modules -T --threads"
	" --pretty --tui --gtk --ignore-callees --symbol-filter -I --show-info --source --asm-raw"
	" -M --disassembler-style --prefix --prefix-strip --objdump --addr2line --group-sort-idx"
	" --branch-history --demangle-kernel --samples --show-ref-call-graph --stitch-lbr"
	" --socket-filter --raw-trace -H --hierarchy --ns --switch-on --switch-off"
	" --show-on-off-events --total-cycles --disable-order --skip-empty --latency --parallelism ";

static struct error *parse_style(struct options *options)
{
	const char *when = options->colour ?: "auto";
	bool always = !*when || !strcmp(when, "always"), automatic = !strcmp(when, "auto");

	if (!always && !automatic && strcmp(when, "never") != 0)
		return error_new("--stdio-color: '%s' is not always, never or auto", when);
	options->style.colour = always || (automatic && colour_is_wanted(STDOUT_FILENO));
	if (options->style.separator && !strcmp(options->style.separator, "."))
		return error_new(
			"-t: '.' cannot be the separator, as it stands in for one within a name");
	for (const char *at = options->widths; at && *at;) {
		char *end;
		unsigned long width = strtoul(at, &end, 10);

		if (end == at || (*end && *end != ',') || width > UINT16_MAX)
			return error_new("-w: '%s' is not a list of widths such as 8,0,40",
					 options->widths);
		vector_push(&options->style.widths, width);
		at = end + (*end == ',');
	}
	return NULL;
}

static struct input_traits traits_of(const struct replay *replay)
{
	bool has_branches = replay_has_field(replay, PERF_SAMPLE_BRANCH_STACK);

	return (struct input_traits){
		.has_stacks = replay_has_stacks(replay),
		.has_branches = has_branches || !replay_has_field(replay, UINT64_MAX),
		.prefers_branches = has_branches && replay->recording->features.has_branch_stack &&
				    !replay_has_field(replay, PERF_SAMPLE_STACK_USER),
	};
}

static void warn_if_empty(const struct replay *replay, const struct selection *selection)
{
	if (!input_warn_if_empty(replay) && !selection->entries.count)
		diagnostics_warn(replay->diagnostics, 1, "no samples of %s pass the filters",
				 replay->recording->path);
}

static struct error *write_report(struct invocation *invocation, struct options *options,
				  const struct replay *replay)
{
	AUTO(report_plan_fini) struct report_plan plan;
	AUTO(profile_fini) struct profile profile;

	profile_init(&profile);

	struct error *error =
		report_plan_init(&plan, &options->rows, &options->view, traits_of(replay))
			?: sample_pass_run(replay, &plan.request, &profile);

	if (error)
		return error;
	view_transform(&options->view, &profile);

	AUTO(selection_fini) struct selection selection;
	AUTO(report_fini) struct report report;

	diagnostics_begin_stage(replay->diagnostics, "sorting", 0);
	plan.report.jobs = replay->jobs;
	selection_init(&selection, &profile, &plan.view.selection);
	report_init(&report, &profile, &selection, &plan.report);
	warn_if_empty(replay, &selection);
	if (options->rows.graph && !traits_of(replay).has_stacks &&
	    !starts_with(options->rows.graph, "n"))
		diagnostics_warn(replay->diagnostics, 1,
				 "%s has no call chains to draw; record with 'perf record -g'",
				 replay->recording->path);

	struct output *output = invocation_output(invocation);

	if (options->header && !options->style.quiet)
		header_print(replay->recording, &output->text);
	else if (!options->style.quiet)
		text_add(
			&output->text,
			"# To display the perf.data header info, please use --header/--header-only options.\n#\n");

	struct report_style style = options->style;

	style.filter = &plan.view.filter;
	style.by_weight = plan.request.by_weight;
	report_text_write(&report, &style, output);
	return NULL;
}

static struct error *run(struct invocation *invocation, struct options *options)
{
	AUTO(replay_fini) struct replay replay = { 0 };
	AUTO(report_plan_fini) struct report_plan trial;
	// Planned once before the recording is read, so that a mistyped key is refused at once.
	struct error *error = report_plan_init(&trial, &options->rows, &options->view,
					       (struct input_traits){ .has_branches = true })
				      ?: parse_style(options);
	bool has_rows = !options->header_only && !options->stats;

	if (!error)
		error = input_open(invocation, &options->input,
				   has_rows && (trial.request.symbols || trial.request.lines),
				   &replay);
	if (error)
		return error;
	if (has_rows)
		return write_report(invocation, options, &replay);
	if (options->header || options->header_only)
		header_print(replay.recording, &invocation_output(invocation)->text);
	if (!options->header_only)
		stats_print(replay.recording, &invocation_output(invocation)->text);
	return NULL;
}

struct error *report_command(struct invocation *invocation)
{
	struct options options = { .rows.percent_limit = -1 };
	const struct cli_group groups[] = {
		{ recording_option_group, &options.input }, { row_option_group, &options.rows },
		{ view_option_group, &options.view },	    { output_option_group, &options },
		{ symbol_option_group, &options.input },    { 0 },
	};
	struct error *error =
		cli_parse(&(struct cli){ groups, .unsupported = unsupported }, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	input_options_fini(&options.input);
	vector_fini(&options.style.widths);
	return error;
}
