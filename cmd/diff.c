#include <inttypes.h>
#include <sys/stat.h>

#include "cmd/compare.h"
#include "cmd/report_plan.h"
#include "ui/diff/diff_table.h"
#include "ui/diff/diff_text.h"
#include "ui/write/colour.h"

struct options {
	struct string_vector paths;
	struct input_options input;
	struct view_options view;
	struct row_options rows;
	struct comparison_options comparison;
	struct diff_options diff;
	struct diff_style style;
	const char *method, *format_name, *output;
	enum table_format format;
};

#define DIFF_KEYS "dso,symbol"
#define AT(member) offsetof(struct options, member)

static const struct cli_option diff_option_group[] = {
	{ "compute", 'c', CLI_STRING, AT(method),
	  CLI_VALUE("METHOD", .kind = CLI_IS_TEXT,
		    CLI_CHOICES("delta", "delta-abs", "ratio", "wdiff:W0,W1")),
	  "(default: delta-abs)" },
	{ "sort", 's', CLI_STRING, AT(rows.layout.sort), &cli_sort_keys,
	  "what makes a row (default: " DIFF_KEYS ")" },
	{ "order", 'o', CLI_COUNT, AT(diff.order), CLI_VALUE("N"),
	  "order by file N's change, or 0 for the baseline (default: 1)" },
	{ "baseline-only", 'b', CLI_FLAG, AT(diff.baseline_only), NULL,
	  "leave out rows that appeared or vanished" },
	{ "children", 0, CLI_CHOICE, AT(rows.children), NULL,
	  "add callees' cost to their callers (default: off)" },
	{ "event", 0, CLI_STRING, AT(comparison.event), CLI_VALUE("NAME"),
	  "compare only this event" },
	{ "exact-names", 0, CLI_FLAG, AT(comparison.matching.is_exact), NULL,
	  "pair only equal names, as perf does" },
	{ "full-source-path", 0, CLI_FLAG, AT(rows.naming.full_source_path), NULL,
	  "tell source files apart by their folders too" },
	{ "full-paths", 0, CLI_FLAG, AT(rows.naming.full_paths), NULL,
	  "keep binaries and sources of one base name apart" },
	{ "period", 'p', CLI_FLAG, AT(style.shows_periods), NULL, "add columns of periods" },
	{ "formula", 'F', CLI_FLAG, AT(style.shows_formulas), NULL,
	  "show how each change was worked out" },
	{ "field-separator", 't', CLI_STRING, AT(style.report.separator), CLI_VALUE("SEP"),
	  "put SEP between columns" },
	{ "quiet", 'q', CLI_FLAG, AT(style.report.quiet), NULL, "leave out the headings" },
	{ "verbose", 'v', CLI_FLAG, AT(style.lists_files), NULL, "list the files in the heading" },
	{ "format", 0, CLI_STRING, AT(format_name), CLI_TABLE_FORMAT,
	  "(default: by the ending of --output, or text)" },
	{ "output", 0, CLI_STRING, AT(output), CLI_FILE, "write to this file" },
	{ 0 },
};

/** A copy of report's @group with perf diff's letters, and without -i: the files are operands. */
static struct cli_option *borrow_options(const struct cli_option *group)
{
	VECTOR(struct cli_option) copy = { 0 };

	for (; group->name; group++) {
		struct cli_option option = *group;

		if (option.letter == 'c')
			option.letter = 'C';
		else if (option.letter == 'C' || option.letter == 'p')
			option.letter = 0;
		if (option.letter != 'i')
			vector_push(&copy, option);
	}
	vector_push(&copy, *group);
	return copy.items;
}

static struct error *check_options(struct options *options)
{
	const struct diff_style *style = &options->style;
	const char *method = options->method ?: "delta-abs";

	if (!strcmp(method, "cycles"))
		return error_new("-c cycles is a method of perf that perfsift does not support");
	// As in perf, a lone file is the newer one.
	if (options->paths.count < 2) {
		const char *newer =
			options->paths.count ? vector_pop(&options->paths) : "perf.data";

		vector_push(&options->paths, "perf.data.old");
		vector_push(&options->paths, newer);
	}
	if (options->diff.order >= options->paths.count)
		return error_new("-o: there is no file %" PRIu64 "; they count from 0 to %zu",
				 options->diff.order, options->paths.count - 1);

	struct error *error =
		table_format_choose(options->format_name, options->output, &options->format);

	if (!error && options->format != TABLE_TEXT &&
	    (style->report.separator || style->shows_formulas))
		return error_new("-t and -F are for text; leave them out with JSON or CSV");
	return error ?: report_style_check(&style->report)
		     ?: error_wrap(diff_parse_method(&options->diff, method), "--compute");
}

static struct error *make_plan(struct report_plan *plan, const struct options *options,
			       struct input_keys keys)
{
	report_plan_fini(plan);
	return report_plan_init(
		plan, &options->rows, &options->view,
		(struct input_traits){ .has_stacks = true, .has_branches = true, .keys = keys });
}

/** Learns the baseline's tracepoint fields, if a key may be one and the file can be read twice. */
static struct error *find_keys(struct invocation *invocation, const struct options *options,
			       struct input_keys *keys)
{
	AUTO(layout_fini) struct layout layout = { 0 };
	AUTO(sources_fini) struct sources sources = { 0 };
	struct error *error = layout_parse(&layout, &options->rows.layout);
	struct input_options first = options->input;
	struct stat file;

	if (!error)
		return NULL;
	error_free(error);
	first.paths = (struct string_vector){ options->paths.items, 1, 1 };
	if (stat(first.paths.items[0], &file) || S_ISFIFO(file.st_mode))
		return NULL;
	error = sources_open(&sources, invocation, &first, false);
	*keys = sources.traits.keys;
	return error;
}

static void warn_of_missing_stacks(const struct comparison *comparison,
				   struct diagnostics *diagnostics)
{
	for (size_t run = 0; run < comparison->runs.count; run++) {
		bool has_stacks = false;

		for (size_t event = 0; event < comparison->event_count; event++)
			has_stacks |= comparison->profile.events
					      .items[comparison_event(comparison, event, run)]
					      .has_stacks;
		if (!has_stacks)
			diagnostics_warn(diagnostics, 1,
					 "%s has no call chains; record with 'perf record -g'",
					 comparison->runs.items[run].name);
	}
}

static void write_diff(struct invocation *invocation, const struct options *options,
		       struct report_plan *plan, struct comparison *comparison)
{
	AUTO(selection_fini) struct selection selection;
	AUTO(report_fini) struct report report;
	struct diff_style style = options->style;

	if (plan->report.children || options->view.skip_inner || options->view.parent)
		warn_of_missing_stacks(comparison, &invocation->diagnostics);
	diagnostics_begin_stage(&invocation->diagnostics, "sorting", 0);
	plan->report.jobs = input_jobs(&options->input);
	view_select(&plan->view, &options->view, &comparison->profile, &invocation->diagnostics,
		    &selection);
	report_init(&report, &comparison->profile, &selection, &plan->report);
	diff_order(&report, &options->diff);

	struct output *output = invocation_output(invocation);

	style.report.filter = &plan->view.filter;
	style.report.colour = colour_is_wanted(output->fd);
	if (options->format == TABLE_TEXT)
		diff_text_write(comparison, &report, &options->diff, &style, output);
	else
		diff_table_write(comparison, &report, &options->diff, options->format, output);
}

static struct error *run(struct invocation *invocation, const struct options *options)
{
	size_t count = options->paths.count;
	AUTO_FREE struct string_vector *sides = xcalloc(count, sizeof(*sides));
	AUTO(report_plan_fini) struct report_plan plan = { 0 };
	struct input_keys keys = { 0 };
	struct comparison comparison;

	for (size_t side = 0; side < count; side++)
		sides[side] = (struct string_vector){ &options->paths.items[side], 1, 1 };

	struct error *error = find_keys(invocation, options, &keys);

	keys.is_unread = true;
	error = error ?: make_plan(&plan, options, keys);
	error = error
			?: compare_redirect_output(invocation, &options->input, sides, count,
						   options->output);
	if (error)
		return error;
	error = compare_load(invocation, &options->input, sides, count, &options->comparison,
			     &plan.request, &comparison);
	// Only now can a label be told from a mistyped key.
	keys.profile = &comparison.profile;
	error = error ?: make_plan(&plan, options, keys);
	if (!error)
		write_diff(invocation, options, &plan, &comparison);
	comparison_fini(&comparison);
	return error;
}

struct error *diff_command(struct invocation *invocation)
{
	struct options options = {
		.rows = { .layout.default_keys = DIFF_KEYS,
			  .naming.merges_unnamed = true,
			  .graph = "none",
			  .children = CLI_OFF },
		.diff.order = 1,
	};
	AUTO_FREE struct cli_option *recording_group = borrow_options(recording_option_group);
	AUTO_FREE struct cli_option *view_group = borrow_options(view_option_group);
	const struct cli_group groups[] = {
		{ diff_option_group, &options },
		{ off_cpu_option_group, &options.view },
		{ where_option_group, &options.input },
		{ view_group, &options.view },
		{ recording_group, &options.input },
		{ symbol_option_group, &options.input },
		{ 0 },
	};
	struct error *error =
		cli_parse(&(struct cli){ groups, .operands = &options.paths }, invocation);

	if (!error && !invocation->asked_for_help)
		error = check_options(&options) ?: run(invocation, &options);
	input_options_fini(&options.input);
	vector_fini(&options.paths);
	return error;
}
