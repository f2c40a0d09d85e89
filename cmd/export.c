#include <unistd.h>

#include "cmd/code_options.h"
#include "cmd/load.h"
#include "cmd/pairing.h"
#include "ui/export/exporters.h"
#include "ui/html/listings.h"
#include "util/keys/sort_keys.h"

enum {
	DEFAULT_LISTINGS = 20,
	MAX_INPUTS_KEPT = 8,  // unless code is asked for, as each holds memory and descriptors
};

struct options {
	const char *format, *keep;
	struct string_vector labels;
	struct pair_options pair;
	uint64_t listings;
	struct code_options code;
};

static const struct cli_option option_group[] = {
	{ "format", 0, CLI_STRING, offsetof(struct options, format),
	  CLI_VALUE("FORMAT", .kind = CLI_IS_CHOICE, .choice = exporter_name),
	  "(default: by the file's ending)" },
	{ "keep", 0, CLI_STRING, offsetof(struct options, keep), &cli_sort_keys,
	  "pprof: also store what these sort keys need, such as time" },
	{ "label", 0, CLI_STRINGS, offsetof(struct options, labels), CLI_VALUE("KEY=VALUE"),
	  "pprof: give every sample this label, such as host=web1; may be repeated" },
	{ 0 },
};

static const struct cli_option listing_option_group[] = {
	{ "annotate", 0, CLI_LIMIT, offsetof(struct options, listings), CLI_N_OR_ALL,
	  "html: embed the code and source lines of the N hottest functions (default: 20)" },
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
	for (char *rest = arena_strdup(arena, list), *name; (name = strsep(&rest, ", "));) {
		const struct sort_key *key = sort_key_find(name);

		if (!key)
			return error_new("--keep: '%s' is not a sort key of 'perfsift report'",
					 name);
		sort_key_request(key, request);
		request->by_branch |= key->needs_branches;
	}
	return NULL;
}

/** The first option that was given and has no bearing on calls, or NULL. */
static const char *option_for_samples(const struct options *options,
				      const struct load_options *load)
{
	struct view_options rest = load->view;

	rest.lists[FILTER_COMM] = rest.lists[FILTER_PID] = rest.lists[FILTER_TID] = NULL;
	rest.times = NULL;

	const struct cli_option *given =
		cli_first_given((struct cli_group){ view_option_group, &rest })
			?: cli_first_given((struct cli_group){ off_cpu_option_group, &rest });

	if (given)
		return given->name;
	if (load->input.where.count)
		return "where";
	if (load->event)
		return "event";
	return options->keep ? "keep" : NULL;
}

static struct error *export_calls(struct invocation *invocation, const struct exporter *exporter,
				  const struct options *options, const struct load_options *load)
{
	AUTO(pairing_input_fini) struct pairing_input opened = { 0 };
	struct call_filter_options filter = { .times = load->view.times };
	const char *refused = option_for_samples(options, load);

	if (refused)
		return error_new(
			"--%s does not apply to the %s format, which holds calls; "
			"choose them with --comms, --pid, --tid, --time, --start and --end",
			refused, exporter->name);
	memcpy(filter.lists, load->view.lists, sizeof(filter.lists));

	struct error *error = input_redirect_output(invocation, &load->input, load->output);

	error = error
			?: pairing_input_open(&opened, invocation, &load->input, &options->pair,
					      &filter);
	return error
		       ?: exporter->write_calls(&opened.replay, &opened.options,
						invocation_output(invocation));
}

/** Why the page can have no code at all, or NULL. */
static const char *explain_no_code(const struct options *options, const struct load_options *load,
				   const struct sources *sources)
{
	if (!options->listings)
		return "This page was exported without code and source (--annotate 0).";
	if (load->base.count)
		return "A comparison has no code. For that, export the recording without --base.";
	if (!sources->keeps_inputs)
		return "A page of so many recordings has code only if --annotate is given.";
	if (sources->stored.head)
		return "A pprof profile holds no code. For that, export the recording itself.";
	return NULL;
}

static struct error *export_with_code(struct invocation *invocation,
				      const struct exporter *exporter,
				      const struct options *options,
				      const struct load_options *load, struct request *request)
{
	AUTO(sources_fini)
	struct sources sources = { .most_kept = options->listings == CLI_NO_LIMIT_GIVEN
							? MAX_INPUTS_KEPT
						: options->listings ? SIZE_MAX
								    : 0 };
	AUTO(subject_fini) struct subject subject = { 0 };
	struct error *error =
		code_options_check(&options->code)
			?: load_open_subject(invocation, load, request, &sources, &subject);

	if (error)
		return error;

	const struct listing_options listings = {
		.replay = &sources.replay,
		.images = sources.images.items,
		.absence = explain_no_code(options, load, &sources),
		.limit = options->listings == CLI_NO_LIMIT_GIVEN ? DEFAULT_LISTINGS
								 : options->listings,
		.is_intel = code_options_want_intel(&options->code),
		.prefixes = options->code.prefixes,
		.symfs = load->input.symfs,
	};

	return exporter->write_with_code(&subject, &listings, invocation_output(invocation));
}

struct error *export_command(struct invocation *invocation)
{
	AUTO(load_options_fini) struct load_options load = { 0 };
	AUTO(request_fini) struct request request = { 0 };
	AUTO(subject_fini) struct subject subject = { 0 };
	const struct exporter *exporter = NULL;
	AUTO(options_fini) struct options options = { .listings = CLI_NO_LIMIT_GIVEN };
	const struct cli_group listing_group = { listing_option_group, &options };
	const struct cli_group code_group = { code_option_group, &options.code };
	const struct cli_group pair_group = { pair_option_group, &options.pair };
	const struct cli_group groups[] =
		LOAD_OPTION_GROUPS(&load, { option_group, &options }, listing_group, code_group,
				   pair_group, { base_option_group, &load });
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (error || invocation->asked_for_help)
		return error;
	error = exporter_choose(options.format, load.output, &exporter);
	if (error)
		return error;
	if (load.base.count && !exporter->shows_baseline)
		return error_new("--base: the %s format cannot show a difference; svg and html can",
				 exporter->name);

	const struct cli_option *for_html =
		cli_first_given(listing_group) ?: cli_first_given(code_group);

	if (for_html && !exporter->write_with_code)
		return error_new("--%s is only for the html format", for_html->name);
	if (exporter->request)
		exporter->request(&request);
	if (options.labels.count && !request.is_for_storage)
		return error_new("--label: the %s format cannot hold labels; pprof can",
				 exporter->name);
	if (load.view.percentage && !exporter->shows_baseline)
		return error_new(
			"--percentage: the %s format holds costs, and no shares; svg and html do",
			exporter->name);
	if (exporter->write_calls) {
		load.input.sole_reader =
			arena_printf(&invocation->arena, "the %s format", exporter->name);
		return export_calls(invocation, exporter, &options, &load);
	}
	if (cli_first_given(pair_group))
		return error_new("--%s is only for the chrome format",
				 cli_first_given(pair_group)->name);
	if (exporter->is_binary && !load.output && isatty(STDOUT_FILENO))
		return error_new("%s is a binary format; name a file with -o", exporter->name);
	error = options.keep ? keep_keys(options.keep, &invocation->arena, &request) : NULL;
	vector_each(word, &options.labels)
		error = error
				?: error_wrap(new_labels_add(&load.input.labels, *word,
							     &invocation->arena),
					      "--label");
	if (exporter->write_with_code)
		return error ?: export_with_code(invocation, exporter, &options, &load, &request);
	return error ?: load_subject(invocation, &load, &request, &subject)
		       ?: exporter->write(&subject, invocation_output(invocation));
}
