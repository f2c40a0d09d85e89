#include <signal.h>

#include "cmd/command.h"
#include "cmd/verdict.h"
#include "cmd/version.h"
#include "util/base/resources.h"
#include "util/base/shrink_guard.h"
#include "util/symbols/symbol_cache.h"

static const struct command commands[] = {
	{ "report", "[options]", "show where the samples fell, as sorted rows and call graphs",
	  report_command },
	{ "annotate", "[options] [FUNCTION...]",
	  "show the samples of each instruction and source line", annotate_command },
	{ "script", "[options]", "print every sample in time order", script_command },
	{ "flamegraph", "[options] -o FILE.svg", "draw the stacks as a flame graph",
	  flamegraph_command },
	{ "heatmap", "[options] -o FILE.svg",
	  "draw when the samples fell, to show bursts and rhythms", heatmap_command },
	{ "stacks", "[options]", "list the heaviest distinct stacks, with stable ids",
	  stacks_command },
	{ "functions", "[options] [FUNCTION...]",
	  "show each function's costs, callers, callees and stacks", functions_command },
	{ "latency", "[options] [FUNCTION...]",
	  "pair entries with exits, and show how long calls took", latency_command },
	{ "diff", "[options] [OLD] [NEW...]", "show how each row changed between runs",
	  diff_command },
	{ "gate", "--base FILE... --candidate FILE... [options]",
	  "fail if a build got slower by more than noise", gate_command },
	{ "export", "[options] -o FILE", "write a profile in the format of another tool",
	  export_command },
	{ "data", "convert --to-json FILE [options]", "write every sample in perf's JSON",
	  data_command },
	{ "info", "[options] [RECORDING]",
	  "show where each binary's names came from, or how to get them", info_command },
	{ "archive", "[options] [RECORDING]",
	  "pack the files that a recording needs, for another machine", archive_command },
	{ "buildid-list", "[options]", "list the build-ids of a recording, or that of an ELF file",
	  buildid_list_command },
	{ "evlist", "[options]", "list the events of a recording", evlist_command },
};

static void add_usage(struct text *text)
{
	text_add(text, "usage: perfsift COMMAND [options]\n\n"
		       "Analyses Linux perf.data files. The commands are:\n\n");
	for (size_t i = 0; i < ARRAY_LEN(commands); i++)
		text_printf(text, "  %-14s%s\n", commands[i].name, commands[i].summary);
	text_add(text, "\n'perfsift COMMAND --help' lists a command's options.\n");
}

static bool is_help(const char *word)
{
	return !strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h");
}

static struct error *dispatch(struct invocation *invocation)
{
	if (!invocation->argc)
		return error_new("no command given; see 'perfsift --help'");

	char **argv = invocation->argv;

	if (is_help(argv[0]) && (invocation->argc == 1 || is_help(argv[1]))) {
		add_usage(&invocation->output.text);
		return NULL;
	}
	if (is_help(argv[0])) {
		argv[0] = argv[1];
		argv[1] = (char *)"--help";
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "version")) {
		version_add(&invocation->output.text);
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_LEN(commands); i++) {
		if (strcmp(commands[i].name, argv[0]) != 0)
			continue;
		invocation->command = &commands[i];
		return commands[i].run(invocation);
	}
	return error_new("'%s' is not a command; see 'perfsift --help'", argv[0]);
}

int main(int argc, char **argv)
{
	struct invocation invocation = { .argc = argc - 1,
					 .argv = argv + 1,
					 .output = output_to_stdout() };

	// A closed pipe and a file size limit then show up as failed writes.
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	shrink_guard_init();
	resources_prepare();
	diagnostics_init(&invocation.diagnostics);
	progress_start(&invocation.progress, &invocation.diagnostics);

	struct error *error = dispatch(&invocation);

	error = output_close(invocation_output(&invocation), error);
	if (shrink_guard_was_needed())
		diagnostics_warn(
			&invocation.diagnostics, 1,
			"the recording or a binary shrank while it was read, so names, lines and stacks may be missing; run this again");
	symbol_cache_free(invocation.symbols);
	unpacked_archive_fini(&invocation.archive);

	int status = verdict_announce(&invocation, error);

	arena_fini(&invocation.arena);
	diagnostics_fini(&invocation.diagnostics);
	return status;
}
