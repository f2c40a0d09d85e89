#include "cmd/code_options.h"
#include "cmd/interactive.h"
#include "cmd/query_options.h"
#include "ui/annotate/annotation_output.h"
#include "ui/tui/panes.h"
#include "ui/write/colour.h"
#include "util/annotate/annotation_warnings.h"

enum {
	DEFAULT_FUNCTIONS = 5
};

struct options {
	struct code_options code;
	struct string_vector names;
	struct annotation_style style;
	uint64_t limit;
	const char *format;
	bool stdio;
};

DEFINE_VECTOR(annotations, struct annotation);

#define AT(member) offsetof(struct options, member)

static const struct cli_option option_group[] = {
	{ "symbol", 's', CLI_STRINGS, AT(names), CLI_VALUE("NAME"),
	  "annotate this function; may be repeated" },
	{ "top", 0, CLI_LIMIT, AT(limit), CLI_N_OR_ALL,
	  "annotate the N hottest functions (default: 5 in print, or all that are named)" },
	{ "show-nr-samples", 'n', CLI_FLAG, AT(style.shows_samples), NULL,
	  "show numbers of samples in place of percentages" },
	{ "show-total-period", 0, CLI_FLAG, AT(style.shows_period), NULL,
	  "show periods in place of percentages" },
	{ "source", 0, CLI_FLAG, AT(style.source_only), NULL, "show the source without the code" },
	{ "full-names", 0, CLI_FLAG, AT(style.full_names), NULL,
	  "keep the template arguments of long names in text" },
	{ "format", 0, CLI_STRING, AT(format), CLI_TABLE_FORMAT,
	  "(default: by the ending of -o, or text)" },
	{ "stdio", 0, CLI_FLAG, AT(stdio), NULL, "print text, even on a terminal" },
	{ 0 },
};

static struct error *check(const struct options *options)
{
	if (!options->limit)
		return error_new("--top: 0 would show nothing; give a larger number, or 'all'");
	return code_options_check(&options->code);
}

/** A function without code gets a warning, unless that leaves nothing to show. */
static struct error *annotate_hottest(struct annotator *annotator, uint64_t limit,
				      struct annotations *annotations)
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
	if (!first || !annotations->count)
		return first;
	WARN(annotator->replay->diagnostics, "no-code", 1, .count = skipped,
	     .detail = first->message);
	error_free(first);
	return NULL;
}

static void write_text(struct invocation *invocation, struct annotation_style style,
		       const struct annotations *annotations)
{
	struct output *output = invocation_output(invocation);
	const char *first_unlined = NULL;
	size_t unlined = 0;

	style.colour = colour_is_wanted(output->fd);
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
	bool is_default = options->limit == CLI_NO_LIMIT_GIVEN && !options->names.count;
	struct error *error = annotate_hottest(
		&annotator, is_default ? DEFAULT_FUNCTIONS : options->limit, &annotations);

	annotation_warnings_note(annotations.items, annotations.count, &invocation->diagnostics);
	if (!error && format == TABLE_TEXT)
		write_text(invocation, options->style, &annotations);
	else if (!error)
		annotation_table_write(annotations.items, annotations.count, format,
				       options->style.source_only, invocation_output(invocation));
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
		.style = options->style,
	};
	struct browsing browsing = { panes_new(&input), hot, options->limit };
	struct error *error = interactive_run(invocation, open_screen, &browsing);

	panes_free(browsing.panes);
	return error;
}

static struct error *choose_and_show(struct invocation *invocation, const struct options *options,
				     enum table_format format)
{
	const struct subject *subject = &invocation->answer.subject;

	AUTO(hot_functions_fini) struct hot_functions hot;

	hot_functions_init(&hot, &subject->profile, &subject->selection);

	struct error *error = hot.all.count ? hot_functions_keep(&hot, &options->names) : NULL;

	if (!hot.all.count && hot.events.count)
		return error_new(
			"no sample is in a known function, so there is nothing to annotate; 'perfsift info' shows which binaries are missing");

	bool wants_text = options->stdio || options->format || invocation->given.output;

	if (!error && hot.all.count && !wants_text && interactive_is_possible())
		return show_on_screen(invocation, options, &hot);
	return error ?: show(invocation, options, &hot, format);
}

static struct error *run(struct invocation *invocation, const struct options *options)
{
	struct query *query = &invocation->query;
	struct answer *answer = &invocation->answer;
	enum table_format format = table_format_choose(options->format, invocation->given.output);
	struct error *error = check(options);

	query->needs.symbols = true;
	query->most_kept_open = SIZE_MAX;
	error = error ?: prepare_query(invocation) ?: query_open(query, true, answer);
	if (!error && answer->only && !answer->replay.recording)
		return error_new(
			"%s is a pprof profile, which holds no code; annotate the recording",
			answer->subject.title);
	error = error ?: query_profile(query, answer);
	if (error)
		return error;
	diagnostics_begin_stage(&invocation->diagnostics, "disassembling", 0);
	return choose_and_show(invocation, options, format);
}

struct error *annotate_command(struct invocation *invocation)
{
	struct options options = { .limit = CLI_NO_LIMIT_GIVEN };
	const struct cli_group groups[] = PROFILE_GROUPS(invocation, { option_group, &options },
							 { code_option_group, &options.code });
	struct error *error =
		cli_parse(&(struct cli){ groups, .operands = &options.names }, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	vector_fini(&options.names);
	code_options_fini(&options.code);
	return error;
}
