/** The options that a command refuses by name, most of them perf's, each with its reason. */
#include "cmd/cli/cli.h"

/** Spaces part the words. A row overrules a command's table, so delete an option that you add. */
static const struct left_out {
	const char *commands, *options;
	const char *reason;
} options_of_perf[] = {
	{ "annotate diff", "-D --dump-raw-trace", "'perfsift script -D' dumps the records" },
	{ "script", "--debug-mode", "it serves to debug perf itself" },
	{ "report", "--disable-order", "records are always taken in time order" },
	{ "buildid-list", "-v --verbose", "'perfsift info -v' shows where names come from" },
	{ "report annotate diff", "-m --modules", "modules are read without it" },
	{ "report script", "--stitch-lbr", "stacks are not pieced together from several samples" },
	{ "report", "--stdio2 --gtk", "there are --stdio, --tui and 'export -o FILE.html'" },
	{ "annotate", "--gtk", "there are --stdio, --tui and 'export -o FILE.html'" },
	{ "annotate", "--insn-stat --type-stat", "it serves to debug perf itself" },
	{ "report annotate", "--objdump --addr2line", "code and lines are read without them" },
	{ "report", "--show-ref-call-graph", "an event shows only its own call chains; choose the one that has them with --event" },
	{ "report", "--samples", "'perfsift script' prints single samples" },
	{ "script", "--dlfilter --dlarg --list-dlfilters", "no plug-ins are run; filter with a script and -s" },
	{ "script", "-a --all-cpus", "nothing is recorded; use 'perf record -a'" },
	{ "script", "--xed", "--insn-trace=disasm needs no other program" },
	{ "script", "--guestmount --guestvmlinux --guestkallsyms --guestmodules --guest-code", "the symbols of guests are not read" },
	{ "script", "--no-merge-callchains", "deferred call chains are always joined to their samples" },
	{ "diff", "--cycles-hist --stream", "branch records are not compared" },
	{ "sched lock", "-D --dump-raw-trace", "'perfsift script -D' dumps the records" },
	{ "sched", "-I --idle-hist", "'--tid 0' shows the idle turns, and --summary their sums" },
	{ "sched", "-P --pre-migrations", "-M shows when a waiting thread was moved" },
	{ "lock", "-a --all-cpus -b --use-bpf -M --map-nr-entries --lock-owner --lock-cgroup -G --cgroup-filter -J --inject-delay", "it is for tracing with BPF, and perfsift only reads recordings" },
	{ "lock", "--stack-skip", "the functions that take a lock are skipped by their names" },
	{ "stat", "--per-cluster --per-cache", "the counts are grouped by CPU, core, die, socket or node" },
	{ "data", "--to-ctf --tod --all", "only samples are converted, with --to-json" },
	{ "archive", "--all", "the recording is not packed; copy it beside the archive" },
	{ "archive", "--unpack", "--archive reads an archive as it is" },
	{ "buildid-list", "-m --kernel-maps", "-k shows the running kernel's build-id" },
	{ 0 },
}, options_of_other_commands[] = {
	{ "script data heatmap latency", "--percentage --off-cpu --wall --critical-path --path-to", "it takes samples as they came, and not a profile" },
	{ 0 },
};

/** Whether one of the words of @list is @word, or else begins with it. */
static bool has_word(const char *list, const char *word, bool may_be_abbreviated)
{
	AUTO_FREE char *padded = xasprintf(" %s ", list);
	AUTO_FREE char *wanted = xasprintf(" %s%s", word, may_be_abbreviated ? "" : " ");

	return !strchr(word, ' ') && strstr(padded, wanted);
}

static const struct left_out *find(const struct left_out *row, const char *command,
				   const char *option, bool may_be_abbreviated)
{
	for (; row->commands; row++)
		if (has_word(row->commands, command, false) &&
		    has_word(row->options, option, may_be_abbreviated))
			return row;
	return NULL;
}

struct error *left_out_refuse(const char *command, const char *option, bool may_be_abbreviated)
{
	AUTO_FREE char *plain =
		starts_with(option, "--no-") ? xasprintf("--%s", option + strlen("--no-")) : NULL;
	const struct left_out *row =
		find(options_of_other_commands, command, option, may_be_abbreviated);

	if (row)
		return error_new("%s is not supported by %s: %s", option, command, row->reason);
	row = find(options_of_perf, command, option, may_be_abbreviated);
	if (!row && plain)
		row = find(options_of_perf, command, plain, may_be_abbreviated);
	if (!row)
		return NULL;
	return error_new("%s is an option of perf that perfsift does not support: %s", option,
			 row->reason);
}
