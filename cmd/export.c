#include <unistd.h>

#include "cmd/load.h"
#include "ui/export/exporters.h"
#include "util/analysis/sort_keys.h"

struct options {
	const char *format, *keep;
};

static const struct cli_option option_group[] = {
	{ "format", 0, CLI_STRING, offsetof(struct options, format), "FORMAT",
	  "folded, pprof, speedscope, firefox, callgrind, svg or html (default: by the file's ending)" },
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

struct error *export_command(struct invocation *invocation)
{
	AUTO(load_options_fini) struct load_options load = { 0 };
	AUTO(request_fini) struct request request = { 0 };
	AUTO(subject_fini) struct subject subject = { 0 };
	const struct exporter *exporter = NULL;
	struct options options = { 0 };
	const struct cli_group groups[] =
		LOAD_OPTION_GROUPS(&load, { option_group, &options }, { base_option_group, &load });
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (error || invocation->asked_for_help)
		return error;
	error = exporter_choose(options.format, load.output, &exporter);
	if (error)
		return error;
	if (load.base.count && !exporter->shows_baseline)
		return error_new("--base: the %s format cannot show a difference; svg and html can",
				 exporter->name);
	if (exporter->is_binary && !load.output && isatty(STDOUT_FILENO))
		return error_new("%s is a binary format; name a file with -o", exporter->name);
	if (exporter->request)
		exporter->request(&request);
	error = options.keep ? keep_keys(options.keep, &invocation->arena, &request) : NULL;
	return error ?: load_subject(invocation, &load, &request, &subject)
		       ?: exporter->write(&subject, invocation_output(invocation));
}
