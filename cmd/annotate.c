#include <unistd.h>

#include "cmd/common/code_options.h"
#include "cmd/common/interactive.h"
#include "cmd/common/query_options.h"
#include "ui/annotate/annotation_output.h"
#include "ui/memory/type_output.h"
#include "ui/tui/panes.h"
#include "ui/write/colour.h"
#include "util/annotate/annotation_warnings.h"

enum {
	DEFAULT_FUNCTIONS = 5,
	MOST_UNFOLDED_ROWS = 1000,
};

struct options {
	struct code_options code;
	struct string_vector names;
	uint64_t limit;
	double percent_limit;
	const char *format, *colour, *data_type;
	enum cli_choice children, group, skips_empty, folds, full_names;
	bool stdio, tui, skips_missing, shows_types;
};

DEFINE_VECTOR(annotations, struct annotation);

#define AT(member) offsetof(struct options, member)

static const struct cli_option option_group[] = {
	{ "symbol", 's', CLI_STRINGS, AT(names), CLI_VALUE("NAME"),
	  "annotate this function; may be repeated" },
	{ "top", 0, CLI_LIMIT, AT(limit), CLI_N_OR_ALL,
	  "annotate the N hottest functions (default: 5 in print, or all that are named)" },
	{ "show-nr-samples", 'n', CLI_FLAG, AT(code.style.shows_samples), NULL,
	  "show numbers of samples in place of percentages" },
	{ "show-total-period", 0, CLI_FLAG, AT(code.style.shows_period), NULL,
	  "show periods in place of percentages" },
	{ "percent-limit", 0, CLI_PERCENT, AT(percent_limit), CLI_VALUE("P"),
	  "annotate all the functions that reach P percent, and no others" },
	{ "children", 0, CLI_CHOICE, AT(children), NULL,
	  "show what each call costs (default: on)" },
	{ "group", 0, CLI_CHOICE, AT(group), NULL,
	  "show events side by side, and not one after another (default: on)" },
	{ "skip-empty", 0, CLI_CHOICE, AT(skips_empty), NULL,
	  "leave out events that have no samples (default: on)" },
	{ "skip-missing", 0, CLI_FLAG, AT(skips_missing), NULL,
	  "pass over functions without code in silence" },
	{ "source-only", 0, CLI_FLAG, AT(code.style.source_only), NULL,
	  "show the source without the code" },
	{ "print-line", 'l', CLI_FLAG, AT(code.style.names_lines), NULL,
	  "list every line that has samples, and name each instruction's" },
	{ "full-paths", 'P', CLI_FLAG, AT(code.style.full_paths), NULL,
	  "show source files with their folders" },
	{ "fold", 0, CLI_CHOICE, AT(folds), NULL,
	  "fold stretches without samples (default: in print, beyond 1,000 rows)" },
	{ "full-names", 0, CLI_CHOICE, AT(full_names), NULL,
	  "keep long template names (default: --full-names, except on a terminal)" },
	{ "data-type", 0, CLI_OPTIONAL_STRING, AT(data_type), CLI_VALUE("TYPE"),
	  "show the samples of each member of the types, or of this one, in place of code" },
	{ "code-with-type", 0, CLI_FLAG, AT(shows_types), NULL,
	  "name the data that each instruction touches" },
	CLI_TABLE_FORMAT_OPTION(AT(format)),
	{ "stdio", 0, CLI_FLAG, AT(stdio), NULL, "print text, even on a terminal" },
	{ "stdio2", 0, CLI_FLAG, AT(code.style.is_compact), NULL,
	  "the same, with offsets at the targets of jumps in place of addresses" },
	{ "stdio-color", 0, CLI_OPTIONAL_STRING, AT(colour),
	  CLI_ONE_OF("WHEN", "always", "never", "auto"), "(default: auto)" },
	{ "quiet", 'q', CLI_FLAG, AT(code.style.quiet), NULL,
	  "leave out the headings, but for each function's name" },
	{ "tui", 0, CLI_FLAG, AT(tui), NULL, "browse the code (default: on a terminal)" },
	{ 0 },
};

static bool wants_text(const struct invocation *invocation, const struct options *options)
{
	return options->stdio || options->code.style.is_compact || options->format ||
	       options->data_type || options->shows_types || invocation->given.output;
}

static struct error *check(const struct invocation *invocation, struct options *options)
{
	options->code.style.most_rows = options->folds == CLI_UNSET ? MOST_UNFOLDED_ROWS
					: options->folds == CLI_ON  ? 0
								    : SIZE_MAX;
	if (options->tui && wants_text(invocation, options))
		return error_new(
			"--tui cannot be used with --stdio, --format, -o or the options of types, which ask for text");
	if (options->tui && !interactive_is_possible())
		return error_new(
			"--tui: standard output is not a terminal that can show screens; check TERM, or use --stdio");
	if (options->code.style.source_only && options->code.source == CLI_OFF)
		return error_new("--source-only and --no-source would leave nothing to show");
	if (options->data_type && options->shows_types)
		return error_new("--data-type shows no code; leave it out to use --code-with-type");
	if (!options->limit)
		return error_new("--top: 0 would show nothing; give a larger number, or 'all'");
	return code_options_check(&options->code);
}

/** A function without code gets a warning, unless that leaves nothing to show. */
static struct error *annotate_hottest(struct annotator *annotator, uint64_t limit,
				      bool skips_missing, struct annotations *annotations)
{
	const struct hot_functions *hot = annotator->hot;
	struct error *first = NULL;
	size_t skipped = 0;

	for (size_t i = 0; i < hot->all.count && annotations->count < limit; i++) {
		struct annotation annotation;
		struct error *error = annotation_init(&annotation, annotator, &hot->all.items[i]);

		if (!error)
			vector_push(annotations, annotation);
		skipped += error != NULL;
		first = error_first(first, error_wrap(error, "cannot annotate %s",
						      hot->all.items[i].function->name));
	}
	if (!first || (!annotations->count && !skips_missing))
		return first;
	if (!skips_missing)
		WARN(annotator->replay->diagnostics, "no-code", 1, .count = skipped,
		     .detail = first->message);
	error_free(first);
	return NULL;
}

static void write_text(struct invocation *invocation, const struct options *options,
		       const struct annotations *annotations)
{
	struct output *output = invocation_output(invocation);
	struct annotation_style style = options->code.style;
	const char *first_unlined = NULL;
	size_t unlined = 0;

	style.full_names = cli_chosen(options->full_names, !isatty(output->fd));
	style.colour = colour_is_chosen(options->colour, output->fd);
	vector_each(annotation, annotations) {
		if (style.source_only && !annotation->lines.count && !unlined++)
			first_unlined = annotation->function->name;
		annotation_text_write(annotation, &style, output);
	}
	if (unlined)
		WARN(&invocation->diagnostics, "no-lines/annotate", 1,
		     .subjects = { first_unlined }, .count = unlined);
}

static struct error *show(struct invocation *invocation, const struct options *options,
			  const struct hot_functions *hot, enum table_format format)
{
	AUTO(annotator_fini)
	struct annotator annotator = {
		.replay = &invocation->answer.replay,
		.images = invocation->answer.images.items,
		.hot = hot,
		.leaves_warnings = true,
		.is_intel = code_options_want_intel(&options->code),
		.sources = { .prefixes = options->code.prefixes,
			     .symfs = invocation->query.files.symfs },
	};
	struct annotations annotations = { 0 };
	bool is_default = options->limit == CLI_NO_LIMIT_GIVEN && !options->names.count &&
			  !(options->percent_limit > 0);
	struct error *error =
		annotate_hottest(&annotator, is_default ? DEFAULT_FUNCTIONS : options->limit,
				 options->skips_missing, &annotations);

	annotation_warnings_note(annotations.items, annotations.count, &invocation->diagnostics);
	if (!error && options->shows_types)
		error = type_profile_annotate(&invocation->answer, annotations.items,
					      annotations.count);
	if (!error && format == TABLE_TEXT)
		write_text(invocation, options, &annotations);
	else if (!error)
		annotation_table_write(annotations.items, annotations.count, format,
				       options->code.style.source_only,
				       invocation_output(invocation));
	vector_each(annotation, &annotations)
		annotation_fini(annotation);
	vector_fini(&annotations);
	return error;
}

struct browsing {
	struct panes *panes;
	const struct hot_functions *hot;
	uint64_t limit;
};

static void open_screen(struct app *app, void *context)
{
	const struct browsing *browsing = context;

	panes_open_annotations(browsing->panes, app, browsing->hot, browsing->limit);
}

static struct error *show_on_screen(struct invocation *invocation, const struct options *options,
				    const struct hot_functions *hot)
{
	struct panes_input input = {
		.profile = hot->profile,
		.selection = hot->selection,
		.replay = &invocation->answer.replay,
		.images = invocation->answer.images.items,
		.symfs = invocation->query.files.symfs,
		.source_prefixes = options->code.prefixes,
		.is_intel = code_options_want_intel(&options->code),
		.style = options->code.style,
	};

	input.style.full_names = options->full_names == CLI_ON;

	struct browsing browsing = { panes_new(&input), hot, options->limit };
	struct error *error = interactive_run(invocation, open_screen, &browsing);

	panes_free(browsing.panes);
	return error;
}

/** The events that @selection shows get a column each. */
static struct error *choose_and_show(struct invocation *invocation, const struct options *options,
				     const struct selection *selection, enum table_format format)
{
	AUTO(hot_functions_fini) struct hot_functions hot;
	bool is_any_known = false;

	hot_functions_init(&hot, &invocation->answer.subject.profile, selection);
	vector_each(function, &hot.all)
		is_any_known |= function->has_own_samples || options->names.count;
	if (!is_any_known && selection->entries.count && !options->skips_missing)
		return error_new(
			"no sample is in a known function, so there is nothing to annotate; 'perfsift info' shows which binaries are missing");

	struct error *error = hot_functions_keep(&hot, &options->names, options->percent_limit);

	if (!error && hot.all.count && !wants_text(invocation, options) &&
	    interactive_is_possible())
		return show_on_screen(invocation, options, &hot);
	return error ?: show(invocation, options, &hot, format);
}

static struct error *show_events(struct invocation *invocation, const struct options *options,
				 enum table_format format)
{
	struct selection selection = invocation->answer.subject.selection;
	const struct weight *shown = selection.shown.items;
	size_t count = selection.shown.count, failures = 0, tries = 0;
	AUTO_FREE struct weight *chosen = xcalloc(count, sizeof(*chosen));
	bool is_printed = format == TABLE_TEXT &&
			  (wants_text(invocation, options) || !interactive_is_possible());
	struct error *error = NULL;

	selection.shown.items = chosen;
	if (options->group != CLI_OFF || !is_printed) {
		for (size_t i = 0; i < count; i++)
			chosen[i].samples = shown[i].samples || options->skips_empty == CLI_OFF;
		return choose_and_show(invocation, options, &selection, format);
	}
	for (size_t i = 0; i < count; chosen[i++].samples = 0) {
		if (!shown[i].samples)
			continue;
		chosen[i] = shown[i];

		struct error *own = choose_and_show(invocation, options, &selection, format);

		tries++;
		failures += own != NULL;
		error = error_first(error, own);
	}
	if (failures == tries)
		return error;
	error_free(error);  // a function need not have samples of every event
	return NULL;
}

static struct error *show_types(struct invocation *invocation, const struct options *options,
				enum table_format format)
{
	AUTO(type_profile_fini) struct type_profile types;
	struct type_choice choice = { options->data_type, &options->names, options->limit,
				      options->percent_limit };
	struct error *error = type_profile_init(&types, &invocation->answer, &choice);

	if (error)
		return error;

	struct output *output = invocation_output(invocation);
	struct type_style style = { options->code.style.shows_samples,
				    options->code.style.shows_period,
				    colour_is_chosen(options->colour, output->fd) };

	if (format == TABLE_TEXT)
		type_text_write(&types, style, output);
	else
		type_table_write(&types, format, output);
	return NULL;
}

static struct error *run(struct invocation *invocation, struct options *options)
{
	struct query *query = &invocation->query;
	struct answer *answer = &invocation->answer;
	enum table_format format = table_format_choose(options->format, invocation->given.output);
	struct error *error = check(invocation, options);

	query->needs.symbols = true;
	query->needs.stacks = cli_chosen(options->children, true) && !options->data_type;
	query->most_kept_open = SIZE_MAX;
	query->itrace = ITRACE_FOR_COUNTS;
	// Sums are quicker, but their times are too coarse to be tested.
	query->itrace.sums = !query->filter.times && !query->filter.on_off.on &&
			     !query->filter.on_off.off && !query->filter.parallelism.count &&
			     !invocation->given.where.count;
	error = error ?: prepare_query(invocation) ?: query_open(query, true, answer);
	// Each sample of a trace is then one run of an instruction, which says more than a share.
	if (!error && answer->replay.trace && !invocation->given.itrace)
		options->code.style.shows_samples |= !options->code.style.shows_period;
	if (!error && answer->only && !answer->replay.recording)
		return error_new(
			"%s is a stored profile, which holds no code; annotate the recording",
			answer->subject.title);
	if (!error && !answer->only && (options->data_type || options->shows_types))
		return error_new(
			"types are annotated for one recording at a time; 'report -s typeoff' sums several");
	error = error ?: query_profile(query, answer);
	if (error)
		return error;
	diagnostics_begin_stage(&invocation->diagnostics, "disassembling", 0);
	return (options->data_type ? show_types : show_events)(invocation, options, format);
}

struct error *annotate_command(struct invocation *invocation)
{
	struct options options = { .limit = CLI_NO_LIMIT_GIVEN };
	const struct cli_group groups[] = PROFILE_GROUPS(invocation, { option_group, &options },
							 { code_option_group, &options.code },
							 { listing_option_group, &options.code });
	struct error *error =
		cli_parse(&(struct cli){ groups, .operands = &options.names }, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	vector_fini(&options.names);
	code_options_fini(&options.code);
	return error;
}
