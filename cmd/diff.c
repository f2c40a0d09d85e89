#include <inttypes.h>
#include <unistd.h>

#include "cmd/common/report_plan.h"
#include "ui/diff/diff_output.h"
#include "ui/write/colour.h"

struct options {
	struct row_options rows;

	struct diff_options diff;
	struct diff_style style;
	const char *method, *format_name;
	bool exact_names;
	enum cli_choice full_names;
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
	{ "percent-limit", 0, CLI_PERCENT, AT(diff.percent_limit), CLI_VALUE("P"),
	  "hide rows that stay below P percent in every file" },
	{ "children", 0, CLI_CHOICE, AT(rows.children), NULL,
	  "add callees' cost to their callers (default: off)" },
	{ "exact-names", 0, CLI_FLAG, AT(exact_names), NULL,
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
	{ "full-names", 0, CLI_CHOICE, AT(full_names), NULL,
	  "keep long template names (default: --full-names, except on a terminal)" },
	{ "quiet", 'q', CLI_FLAG, AT(style.report.quiet), NULL, "leave out the headings" },
	{ "verbose", 'v', CLI_FLAG, AT(style.lists_files), NULL, "list the files in the heading" },
	{ "format", 0, CLI_STRING, AT(format_name), CLI_TABLE_FORMAT,
	  "(default: by the ending of --output, or text)" },
	{ 0 },
};

/** A copy of report's @group with perf diff's letters. */
static struct cli_option *borrow_options(const struct cli_option *group)
{
	VECTOR(struct cli_option) copy = { 0 };

	for (; group->name; group++) {
		struct cli_option option = *group;

		if (option.letter == 'c')
			option.letter = 'C';
		else if (option.letter == 'C' || option.letter == 'p' || option.letter == 'o')
			option.letter = 0;

		vector_push(&copy, option);
	}
	vector_push(&copy, *group);
	return copy.items;
}

static struct error *check_options(struct options *options, struct query_words *given)
{
	const struct diff_style *style = &options->style;
	const char *method = options->method ?: "delta-abs";

	if (!strcmp(method, "cycles"))
		return error_new("-c cycles is a method of perf that perfsift does not support");
	// As in perf, a lone file is the newer one.
	if (given->paths.count < 2) {
		const char *newer = given->paths.count ? vector_pop(&given->paths) : "perf.data";

		vector_push(&given->paths, "perf.data.old");
		vector_push(&given->paths, newer);
	}
	if (options->diff.order >= given->paths.count)
		return error_new("-o: there is no file %" PRIu64 "; they count from 0 to %zu",
				 options->diff.order, given->paths.count - 1);
	options->format = table_format_choose(options->format_name, given->output);
	if (options->format != TABLE_TEXT && (style->report.separator || style->shows_formulas))
		return error_new("-t and -F are for text; leave them out with JSON or CSV");
	return report_style_check(&style->report)
		       ?: error_wrap(diff_parse_method(&options->diff, method), "--compute");
}

/** Whether a key may be a field of the baseline's tracepoints. */
static bool has_unknown_key(const struct options *options)
{
	AUTO(layout_fini) struct layout layout = { 0 };
	struct error *error = layout_parse(&layout, &options->rows.layout);
	bool is_unknown = error;

	error_free(error);
	return is_unknown;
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
			WARN(diagnostics, "no-stacks", 1,
			     .input = comparison->runs.items[run].name);
	}
}

static struct error *run(struct invocation *invocation, struct options *options)
{
	struct query *query = &invocation->query;
	struct answer *answer = &invocation->answer;
	AUTO(report_plan_fini) struct report_plan plan = { 0 };

	invocation->given.has_side_for_each_path = invocation->given.shows_parents = true;
	query->comparison.matching.is_exact = options->exact_names;

	struct error *error = prepare_query(invocation);

	if (!error && has_unknown_key(options))
		error = query_open(query, true, answer);
	error = error
			?: report_plan_read(&plan, invocation, &options->rows,
					    answer->first ? answer->traits : UNKNOWN_TRAITS);
	if (error)
		return error;
	if (plan.report.children || query->filter.skip_inner || query->filter.on_calls ||
	    invocation->given.tests[FILTER_PARENT])
		warn_of_missing_stacks(&answer->comparison, &invocation->diagnostics);

	AUTO(report_fini) struct report report;

	report_plan_run(&plan, answer, &report);
	diff_order(&report, &options->diff);

	struct output *output = invocation_output(invocation);

	options->style.report.filter = &query->filter;
	options->style.report.short_names = !cli_chosen(
		options->full_names, !isatty(output->fd) || options->style.report.separator);
	options->style.report.colour = colour_is_wanted(output->fd);
	if (options->format == TABLE_TEXT)
		diff_text_write(&answer->comparison, &report, &options->diff, &options->style,
				output);
	else
		diff_table_write(&answer->comparison, &report, &options->diff, options->format,
				 output);
	return NULL;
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
	AUTO_FREE struct cli_option *output_group = borrow_options(output_option_group);
	AUTO_FREE struct cli_option *filter_group = borrow_options(filter_option_group);
	const struct cli_group groups[] = {
		{ diff_option_group, &options },     { output_group, invocation },
		{ share_option_group, invocation },  { filter_group, invocation },
		{ unfold_option_group, invocation }, { RUN_OPTION_GROUP, invocation },
		{ symbol_option_group, invocation }, { 0 },
	};
	struct error *error = cli_parse(
		&(struct cli){ groups, .operands = &invocation->given.paths }, invocation);

	if (error || invocation->asked_for_help)
		return error;
	return check_options(&options, &invocation->given) ?: run(invocation, &options);
}
