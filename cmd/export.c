#include <unistd.h>

#include "cmd/load.h"
#include "cmd/pairing.h"
#include "ui/export/exporters.h"
#include "util/analysis/sort_keys.h"

struct options {
	const char *format, *keep;
	struct pair_options pair;
};

static const struct cli_option option_group[] = {
	{ "format", 0, CLI_STRING, offsetof(struct options, format), "FORMAT",
	  "folded, pprof, speedscope, firefox, callgrind, chrome, svg or html (default: by the file's ending)" },
	{ "keep", 0, CLI_STRING, offsetof(struct options, keep), "KEYS",
	  "pprof: also store what these sort keys need, such as time" },
	{ 0 },
};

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

struct error *export_command(struct invocation *invocation)
{
	AUTO(load_options_fini) struct load_options load = { 0 };
	AUTO(request_fini) struct request request = { 0 };
	AUTO(subject_fini) struct subject subject = { 0 };
	const struct exporter *exporter = NULL;
	struct options options = { 0 };
	const struct cli_group pair_group = { pair_option_group, &options.pair };
	const struct cli_group groups[] = LOAD_OPTION_GROUPS(
		&load, { option_group, &options }, pair_group, { base_option_group, &load });
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (error || invocation->asked_for_help)
		return error;
	error = exporter_choose(options.format, load.output, &exporter);
	if (error)
		return error;
	if (load.base.count && !exporter->shows_baseline)
		return error_new("--base: the %s format cannot show a difference; svg and html can",
				 exporter->name);
	if (exporter->write_calls)
		return export_calls(invocation, exporter, &options, &load);
	if (cli_first_given(pair_group))
		return error_new("--%s is only for the chrome format",
				 cli_first_given(pair_group)->name);
	if (exporter->is_binary && !load.output && isatty(STDOUT_FILENO))
		return error_new("%s is a binary format; name a file with -o", exporter->name);
	if (exporter->request)
		exporter->request(&request);
	error = options.keep ? keep_keys(options.keep, &invocation->arena, &request) : NULL;
	return error ?: load_subject(invocation, &load, &request, &subject)
		       ?: exporter->write(&subject, invocation_output(invocation));
}
