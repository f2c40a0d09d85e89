#include <unistd.h>

#include "cmd/load.h"
#include "ui/export/exporters.h"

static const struct cli_option option_group[] = {
	{ "format", 0, CLI_STRING, 0, "FORMAT",
	  "folded, pprof, speedscope, firefox, callgrind, svg or html (default: by the file's ending)" },
	{ 0 },
};

struct error *export_command(struct invocation *invocation)
{
	AUTO(load_options_fini) struct load_options load = { 0 };
	AUTO(request_fini) struct request request = { 0 };
	AUTO(subject_fini) struct subject subject = { 0 };
	const struct exporter *exporter = NULL;
	const char *format = NULL;
	const struct cli_group groups[] =
		LOAD_OPTION_GROUPS(&load, { option_group, (void *)&format });
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (error || invocation->asked_for_help)
		return error;
	error = exporter_choose(format, load.output, &exporter);
	if (error)
		return error;
	if (exporter->is_binary && !load.output && isatty(STDOUT_FILENO))
		return error_new("%s is a binary format; name a file with -o", exporter->name);
	if (exporter->request)
		exporter->request(&request);
	return load_subject(invocation, &load, &request, &subject)
		       ?: exporter->write(&subject, invocation_output(invocation));
}
