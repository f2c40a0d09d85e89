#include <sys/stat.h>
#include <unistd.h>

#include "cmd/common/code_options.h"
#include "cmd/common/page_command.h"
#include "cmd/common/query_options.h"
#include "ui/export/exporters.h"
#include "ui/html/html.h"
#include "util/fdo/feedback.h"
#include "util/keys/sort_keys.h"
#include "util/system/file.h"

enum {
	DEFAULT_LISTINGS = 20,
	MAX_INPUTS_KEPT = 8,  // unless code is asked for, as each holds memory and descriptors
};

struct options {
	const char *format, *keep;
	bool is_lean;
	struct string_vector labels;
	struct pairing_options pair;
	uint64_t listings;
	struct code_options code;
	struct feedback_options feedback;
	enum cli_choice branch_stack;
};

static const struct cli_option option_group[] = {
	{ "format", 0, CLI_STRING, offsetof(struct options, format),
	  CLI_VALUE("FORMAT", .kind = CLI_IS_CHOICE, .choice = exporter_name),
	  "(default: by the file's ending)" },
	{ "keep", 0, CLI_STRING, offsetof(struct options, keep), &cli_sort_keys,
	  "pprof: also store what these sort keys need, such as time" },
	{ "lean", 0, CLI_FLAG, offsetof(struct options, is_lean), NULL,
	  "pprof: leave out weights, branches, payloads and the like, unless kept" },
	{ "label", 0, CLI_STRINGS, offsetof(struct options, labels), CLI_VALUE("KEY=VALUE"),
	  "pprof: give every sample this label, such as host=web1; may be repeated" },
	{ 0 },
};

static const struct cli_option page_option_group[] = {
	{ "annotate", 0, CLI_LIMIT, offsetof(struct options, listings), CLI_N_OR_ALL,
	  "html: embed the code and source lines of the N hottest functions (default: 20)" },
	{ 0 },
};

static const struct cli_option compiler_option_group[] = {
	{ "binary", 0, CLI_STRING, offsetof(struct options, feedback.binary),
	  CLI_VALUE("FILE", .kind = CLI_IS_FILE),
	  "llvm, gcc, bolt: the program or library (default: the one with most samples)" },
	{ "branch-stack", 0, CLI_CHOICE, offsetof(struct options, branch_stack), NULL,
	  "llvm, gcc, bolt: count branches, not samples (default: if all were recorded)" },
	{ "gcc-version", 0, CLI_COUNT, offsetof(struct options, feedback.gcc_version),
	  CLI_VALUE("N"),
	  "gcc: the major version that will read it (default: the one that built the binary)" },
	{ 0 },
};

static void options_fini(struct options *options)
{
	vector_fini(&options->labels);
	code_options_fini(&options->code);
}

static struct error *keep_keys(const char *list, struct arena *arena, struct request *request)
{
	if (!request->is_for_storage)
		return error_new("--keep is only for the pprof format");
	for (char *rest = arena_strdup(arena, list), *name; (name = strtok_r(rest, ", ", &rest));) {
		const struct sort_key *key = sort_key_find(name);

		if (!key)
			return error_new("--keep: '%s' is not a sort key of 'perfsift report'",
					 name);
		sort_key_request(key, request);
		request->by_branch |= key->needs_branches;
	}
	return NULL;
}

static struct error *export_calls(struct invocation *invocation, const struct exporter *exporter,
				  struct options *options)
{
	AUTO_FREE char *reader = xasprintf("the %s format", exporter->name);
	enum wall_view view = query_wall_view(&invocation->query);

	if (view || options->keep)
		return error_new("%s does not apply to %s, which holds calls",
				 options->keep ? "--keep" : wall_view_option(view), reader);

	struct error *error = prepare_pairing(invocation, &options->pair);

	error = error ?: refuse_stack_options(invocation, reader) ?: ask_for_samples(invocation, reader);
	return error
		       ?: exporter->write_calls(&invocation->answer, &options->pair,
						invocation_output(invocation));
}

static struct error *export_feedback(struct invocation *invocation, const struct exporter *exporter,
				     struct options *options)
{
	AUTO(feedback_fini) struct feedback feedback = { 0 };
	AUTO_FREE char *reader = xasprintf("the %s format", exporter->name);

	if (invocation->query.off_cpu || invocation->query.filter.skip_inner)
		return error_new("--%s does not apply to %s, which holds where the CPU ran",
				 invocation->query.off_cpu ? "off-cpu" : "skip-inner", reader);
	if (options->feedback.gcc_version && strcmp(exporter->name, "gcc") != 0)
		return error_new("--gcc-version is only for the gcc format");
	options->feedback.needs_branches = options->branch_stack == CLI_ON;
	options->feedback.refuses_branches = options->branch_stack == CLI_OFF;

	invocation->query.itrace =
		options->feedback.refuses_branches ? ITRACE_FOR_COUNTS : ITRACE_FOR_RANGES;

	struct error *error = prepare_query(invocation) ?: refuse_stack_options(invocation, reader);

	return error ?: feedback_read(&feedback, &invocation->query, &invocation->answer,
				      &options->feedback)
		       ?: exporter->write_feedback(&feedback, invocation_output(invocation));
}

/** Why the page can have no code at all, or NULL. */
static const char *explain_no_code(const struct options *options, const struct answer *answer)
{
	if (!options->listings)
		return "This page was exported without code and source (--annotate 0).";
	if (answer->subject.base_title)
		return "A comparison has no code. For that, export the recording without --base.";
	if (!answer->kept.count)
		return "A page of so many recordings has code only if --annotate is given.";
	if (answer->only && !answer->replay.recording)
		return "A stored profile holds no code. For that, export the recording itself.";
	return NULL;
}

/** Says so on standard output, unless the page itself goes there. */
static void tell_included(const char *page, const struct interner *paths)
{
	AUTO(text_fini) struct text text = { 0 };
	struct stat out, status;

	if (!interner_count(paths) || !page || !strcmp(page, "-") || fstat(STDOUT_FILENO, &out) ||
	    (!stat(page, &status) && status.st_dev == out.st_dev && status.st_ino == out.st_ino))
		return;
	text_add(&text, "The page holds code or source lines from these files.\n");
	for (uint32_t i = 0; i < interner_count(paths); i++) {
		text_add(&text, "  included  ");
		text_add_visible(&text, interner_get(paths, i));
		text_add_char(&text, '\n');
	}
	file_write(STDOUT_FILENO, text.items, text.count);
}

static struct error *export_with_code(struct invocation *invocation,
				      const struct exporter *exporter, struct options *options)
{
	const struct answer *answer = &invocation->answer;

	invocation->query.most_kept_open = options->listings == CLI_NO_LIMIT_GIVEN ? MAX_INPUTS_KEPT
					   : options->listings			   ? SIZE_MAX
										   : 0;
	if (query_wall_view(&invocation->query))
		html_request_waits(&invocation->query.needs);

	struct error *error = code_options_check(&options->code) ?: ask_for_stacks(invocation);

	if (error)
		return error;

	AUTO(interner_fini) struct interner included = { 0 }, left_out = { 0 };
	const struct listing_options listings = {
		.included = &included,
		.left_out = &left_out,
		.replay = &answer->replay,
		.images = answer->images.items,
		.absence = explain_no_code(options, answer),
		.limit = options->listings == CLI_NO_LIMIT_GIVEN ? DEFAULT_LISTINGS
								 : options->listings,
		.is_intel = code_options_want_intel(&options->code),
		.prefixes = options->code.prefixes,
		.symfs = invocation->query.files.symfs,
	};
	AUTO(page_command_fini) struct page_command command;

	page_command_init(&command, invocation);
	error = exporter->write_with_code(
		&(struct page){ &answer->subject, &listings, .command = &command },
		&invocation_output(invocation)->text);
	if (error)
		return error;
	tell_included(invocation->given.output, &included);
	if (interner_count(&left_out))
		WARN(&invocation->diagnostics, "left-out/page", 1,
		     .subjects = { interner_get(&left_out, 0) },
		     .count = interner_count(&left_out) - 1);
	return NULL;
}

struct error *export_command(struct invocation *invocation)
{
	struct query *query = &invocation->query;
	const struct query_words *given = &invocation->given;
	const struct exporter *exporter = NULL;
	AUTO(options_fini) struct options options = { .listings = CLI_NO_LIMIT_GIVEN };
	const struct cli_group listing_group = { page_option_group, &options };
	const struct cli_group code_group = { code_option_group, &options.code };
	const struct cli_group pair_group = { pair_option_group, &options.pair };
	const struct cli_group compiler_group = { compiler_option_group, &options };
	const struct cli_group groups[] =
		PROFILE_GROUPS(invocation, { option_group, &options }, listing_group, code_group,
			       pair_group, compiler_group, { base_option_group, invocation });
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (error || invocation->asked_for_help)
		return error;
	error = exporter_choose(options.format, given->output, &exporter);
	if (error)
		return error;
	if (given->base.count && !exporter->shows_baseline)
		return error_new("--base: the %s format cannot show a difference; svg and html can",
				 exporter->name);

	const struct cli_option *for_html =
		cli_first_given(listing_group) ?: cli_first_given(code_group);

	if (for_html && !exporter->write_with_code)
		return error_new("--%s is only for the html format", for_html->name);
	if (cli_first_given(compiler_group) && !exporter->write_feedback)
		return error_new("--%s is only for the llvm, gcc and bolt formats",
				 cli_first_given(compiler_group)->name);
	if (exporter->request)
		exporter->request(&query->needs);
	if (options.labels.count && !query->needs.is_for_storage)
		return error_new("--label: the %s format cannot hold labels; pprof can",
				 exporter->name);
	if (options.is_lean && !query->needs.is_for_storage)
		return error_new("--lean is only for the pprof format");
	query->needs.stores_only_asked = options.is_lean;
	if (given->percentage && !exporter->shows_baseline)
		return error_new(
			"--percentage: the %s format holds costs, and no shares; svg and html do",
			exporter->name);
	if (exporter->write_calls)
		return export_calls(invocation, exporter, &options);
	if (cli_first_given(pair_group))
		return error_new("--%s is only for the chrome format",
				 cli_first_given(pair_group)->name);
	if (exporter->is_binary && !given->output && isatty(STDOUT_FILENO))
		return error_new("%s is a binary format; name a file with -o", exporter->name);
	error = options.keep ? keep_keys(options.keep, &invocation->arena, &query->needs) : NULL;
	vector_each(word, &options.labels)
		error = error
				?: error_wrap(new_labels_add(&query->labels, *word,
							     &invocation->arena),
					      "--label");
	query->comparison.skips_base_times = true;
	if (exporter->write_feedback)
		return error ?: export_feedback(invocation, exporter, &options);
	if (exporter->write_with_code)
		return error ?: export_with_code(invocation, exporter, &options);
	return error ?: ask_for_stacks(invocation)
		       ?: exporter->write(&invocation->answer.subject, invocation_output(invocation));
}
