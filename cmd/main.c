#include <signal.h>

#include "cmd/cli/complete.h"
#include "cmd/cli/help.h"
#include "cmd/common/exit_status.h"
#include "cmd/common/perf_habits.h"
#include "cmd/common/query_options.h"
#include "cmd/version.h"
#include "util/base/meters.h"
#include "util/base/typo.h"
#include "util/system/parallel.h"
#include "util/system/resources.h"
#include "util/system/shrink_guard.h"

static const struct command commands[] = {
	{ "report", "[options]", "show where the samples fell, as sorted rows and call graphs",
	  .run = report_command },
	{ "annotate", "[options] [FUNCTION...]",
	  "show the samples of each instruction and source line", .run = annotate_command },
	{ "script", "[options]", "print every sample in time order", .run = script_command },
	{ "flamegraph", "[options] -o FILE.svg", "draw the stacks as a flame graph",
	  .run = flamegraph_command, .is_unpaged = true },
	{ "heatmap", "[options] -o FILE.svg",
	  "draw when the samples fell, to show bursts and rhythms", .run = heatmap_command,
	  .is_unpaged = true },
	{ "stacks", "[options]", "list the heaviest distinct stacks, with stable ids",
	  .run = stacks_command },
	{ "functions", "[options] [FUNCTION...]",
	  "show each function's costs, callers, callees and stacks", .run = functions_command },
	{ "latency", "[options] [FUNCTION...]",
	  "pair entries with exits, and show how long calls took", .run = latency_command },
	{ "waits", "[options]", "show where the wall time went, and what threads waited for",
	  .run = waits_command },
	{ "sched", "timehist|latency [options]",
	  "show each turn on a CPU, and how long threads waited for one", .run = sched_command },
	{ "lock", "contention|report [options]",
	  "show how long threads waited for the kernel's locks", .run = lock_command },
	{ "stat", "report [options]", "show the counts that perf stat record stored",
	  .run = stat_command },
	{ "c2c", "report [options]", "show the cache lines that cores took from each other",
	  .run = c2c_command },
	{ "diff", "[options] [OLD] [NEW...]", "show how each row changed between runs",
	  .run = diff_command, .takes_files = true },
	{ "bench", "--base COMMAND --candidate COMMAND [options]",
	  "record two commands side by side, and fail if one got slower", .run = bench_command,
	  .is_unpaged = true },
	{ "gate", "--base FILE... --candidate FILE... [options]",
	  "fail if a build got slower by more than noise", .run = gate_command, .is_unpaged = true,
	  .takes_files = true },
	{ "export", "[options] -o FILE", "write a profile in the format of another tool",
	  .run = export_command, .is_unpaged = true },
	{ "data", "convert --to-json FILE [options]", "write every sample in perf's JSON",
	  .run = data_command, .is_unpaged = true },
	{ "info", "[options] [RECORDING]",
	  "show where each binary's names came from, or how to get them", .run = info_command,
	  .takes_files = true },
	{ "archive", "[options] [RECORDING]",
	  "pack the files that a recording needs, for another machine", .run = archive_command,
	  .is_unpaged = true, .takes_files = true },
	{ "buildid-list", "[options]", "list the build-ids of a recording, or that of an ELF file",
	  .run = buildid_list_command },
	{ "evlist", "[options]", "list the events of a recording", .run = evlist_command },
	{ 0 },
};

static bool is_help(const char *word)
{
	return !strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h");
}

static const struct command *find_command(const char *name)
{
	for (const struct command *command = commands; command->name; command++)
		if (!strcmp(command->name, name))
			return command;
	return NULL;
}

static struct error *refuse_command(const char *word)
{
	struct error *error = perf_habits_refuse(word);
	struct typo typo = { .typed = word + strspn(word, "-") };

	if (error)
		return error;
	for (const struct command *command = commands; command->name; command++)
		typo_consider(&typo, command->name);
	typo_consider(&typo, "help");
	typo_consider(&typo, "version");
	if (typo.meant)
		return error_new("'%s' is not a command; did you mean '%s'?", word, typo.meant);
	if (*word == '-')
		return error_new(
			"'%s' is not a command; options follow one, as in 'perfsift report -i FILE'",
			word);
	if (strpbrk(word, "./"))
		return error_new(
			"'%s' is not a command; to read a recording, use 'perfsift report -i FILE'",
			word);
	return error_new("'%s' is not a command; see 'perfsift --help'", word);
}

static struct error *complete(struct invocation *invocation)
{
	char **words = ++invocation->argv;
	int count = --invocation->argc;

	invocation->is_completing = true;
	if (count == 1 || (count == 2 && is_help(words[0])))
		complete_command(commands, &invocation->output.text);
	else if (count && (invocation->command = find_command(words[0])))
		return invocation->command->run(invocation);
	return NULL;
}

static struct error *dispatch(struct invocation *invocation)
{
	struct error *error = perf_habits_translate(invocation);

	if (error)
		return error;
	if (!invocation->argc)
		return error_new("no command given; see 'perfsift --help'");

	char **argv = invocation->argv;

	if (!strcmp(argv[0], "__complete"))
		return complete(invocation);
	if (is_help(argv[0]) && (invocation->argc == 1 || is_help(argv[1]))) {
		help_list_commands(commands, &invocation->output);
		return NULL;
	}
	if (is_help(argv[0])) {
		argv[0] = argv[1];
		argv[1] = (char *)"--help";
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "version")) {
		text_add(&invocation->output.text, "perfsift " VERSION "\n");
		return NULL;
	}
	invocation->command = find_command(argv[0]);
	return invocation->command ? invocation->command->run(invocation) : refuse_command(argv[0]);
}

int main(int argc, char **argv)
{
	struct invocation invocation = { .argc = argc - 1,
					 .argv = argv + 1,
					 .output = output_to_stdout() };

	// A closed pipe and a file size limit then show up as failed writes.
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	meters_start(&invocation.is_verbose);
	shrink_guard_init();
	resources_prepare();
	diagnostics_init(&invocation.diagnostics);
	invocation.output.diagnostics = &invocation.diagnostics;
	progress_start(&invocation.progress, &invocation.diagnostics);

	struct error *error = dispatch(&invocation);

	if (error && error->kind == ERROR_REQUEST && invocation.settings_used)
		error = error_first(error_new("%s%s", error->message, invocation.settings_used),
				    error);
	error = error ?: query_check_inputs(&invocation.answer);
	error = output_close(invocation_output(&invocation), error);
	meters_begin_stage("cleaning up");
	invocation_end_query(&invocation);
	parallel_end();
	if (invocation.is_verbose)
		verbose_print_meters();

	int status = exit_status_announce(&invocation, error);

	arena_fini(&invocation.arena);
	diagnostics_fini(&invocation.diagnostics);
	return status;
}
