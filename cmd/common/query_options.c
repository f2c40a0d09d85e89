#include "cmd/common/query_options.h"

#include <errno.h>
#include <fcntl.h>

#include "cmd/common/protect.h"

#define AT(member) offsetof(struct invocation, member)

const struct cli_option input_option_group[] = {
	{ "input", 'i', CLI_STRINGS, AT(given.paths), CLI_INPUT("FILE"),
	  "a recording, - for standard input, or @LIST of paths (default: perf.data)" },
	{ "force", 'f', CLI_FLAG, AT(given.force), NULL,
	  "accepted as in perf; a file's owner is never checked" },
	{ "jobs", 0, CLI_COUNT, AT(query.jobs), CLI_VALUE("N"),
	  "threads to use (default: all available cores)" },
	{ "pager", 0, CLI_CHOICE, AT(given.pager), NULL,
	  "show text on a terminal in $PAGER (default: for listings)" },
	{ "strict", 0, CLI_FLAG, AT(is_strict), NULL,
	  "exit with status 2 if there is any warning" },
	{ 0 },
};

const struct cli_option output_option_group[] = {
	{ "output", 'o', CLI_STRING, AT(given.output), CLI_FILE,
	  "write here instead of to standard output" },
	{ 0 },
};

const struct cli_option filter_option_group[] = {
	{ "event", 'e', CLI_STRING, AT(query.filter.event), CLI_VALUE("NAME", .joint = ","),
	  "use only this event; may be repeated" },
	{ "comms", 'c', CLI_STRING, AT(given.tests[FILTER_COMM]), CLI_NAME_LIST,
	  "show only these commands; file://PATH reads a list" },
	{ "pid", 0, CLI_STRING, AT(given.tests[FILTER_PID]), CLI_NAME_LIST,
	  "show only these processes" },
	{ "tid", 0, CLI_STRING, AT(given.tests[FILTER_TID]), CLI_NAME_LIST,
	  "show only these threads" },
	{ "dsos", 'd', CLI_STRING, AT(given.tests[FILTER_DSO]), CLI_NAME_LIST,
	  "show only samples in these binaries" },
	{ "symbols", 'S', CLI_STRING, AT(given.tests[FILTER_SYMBOL]), CLI_NAME_LIST,
	  "show only samples in these functions" },
	{ "symbol-filter", 0, CLI_STRING, AT(given.tests[FILTER_SYMBOL_PART]), CLI_VALUE("TEXT"),
	  "show only functions that have TEXT in their names" },
	{ "focus", 0, CLI_STRING, AT(given.tests[FILTER_FOCUS]), CLI_VALUE("REGEX", .joint = "|"),
	  "show only samples that have a matching frame in their stacks" },
	{ "ignore", 0, CLI_STRING, AT(given.tests[FILTER_IGNORE]), CLI_VALUE("REGEX", .joint = "|"),
	  "show only samples that have none" },
	{ "hide", 0, CLI_STRING, AT(given.tests[FILTER_HIDE]), CLI_VALUE("REGEX", .joint = "|"),
	  "take matching frames out of the stacks" },
	{ "ignore-callees", 0, CLI_STRING, AT(given.tests[FILTER_IGNORE_CALLEES]),
	  CLI_VALUE("REGEX"), "charge matching functions with all that they call" },
	{ "cpu", 'C', CLI_STRING, AT(query.filter.cpus), CLI_VALUE("LIST", .joint = ","),
	  "count only these CPUs, such as 0,2-5" },
	{ "time", 0, CLI_STRING, AT(query.filter.times), CLI_VALUE("RANGES", .joint = " "),
	  "count only START,STOP in seconds, or 10%/2, or 0%-10%" },
	{ "switch-on", 0, CLI_STRING, AT(query.filter.on_off.on), CLI_VALUE("EVENT"),
	  "count samples only once this event has come" },
	{ "switch-off", 0, CLI_STRING, AT(query.filter.on_off.off), CLI_VALUE("EVENT"),
	  "and no longer once this one has, until they are switched on again" },
	{ "show-on-off-events", 0, CLI_FLAG, AT(query.filter.on_off.are_shown), NULL,
	  "also count the samples that switch" },
	{ "where", 0, CLI_STRINGS, AT(given.where), CLI_VALUE("KEY=VALUE[,VALUE...]"),
	  "count only samples that have this label; may be repeated" },
	{ "hide-unresolved", 'U', CLI_FLAG, AT(query.filter.sites.hide_unresolved), NULL,
	  "count only samples that have a symbol" },
	{ "parent", 'p', CLI_STRING, AT(given.tests[FILTER_PARENT]), CLI_VALUE("REGEX"),
	  "the callers that count as a sample's parent" },
	{ "exclude-other", 'x', CLI_FLAG, AT(query.filter.exclude_other), NULL,
	  "show only samples that have a parent" },
	{ "max-stack", 0, CLI_COUNT, AT(query.filter.sites.max_stack), CLI_VALUE("N"),
	  "keep only the N innermost frames (default: 0, for all)" },
	{ "skip-inner", 0, CLI_COUNT, AT(query.filter.skip_inner), CLI_VALUE("N"),
	  "charge each sample to its Nth caller" },
	{ 0 },
};

const struct cli_option unfold_option_group[] = {
	{ "inline", 0, CLI_CHOICE, AT(given.inlines), NULL,
	  "show inlined calls as frames (default: on)" },
	{ "partial-root", 0, CLI_FLAG, AT(query.filter.partial_root), NULL,
	  "gather stacks that were cut short under [partial]" },
	{ "raw-stacks", 0, CLI_FLAG, AT(query.raw_stacks), NULL,
	  "do not restore the caller that a function without a frame hides" },
	{ 0 },
};

const struct cli_option share_option_group[] = {
	{ "off-cpu", 0, CLI_FLAG, AT(query.off_cpu), NULL,
	  "show the time that threads slept or waited for a CPU" },
	{ "wall", 0, CLI_FLAG, AT(query.wall), NULL,
	  "show all of each thread's time: running, waiting for a CPU and sleeping" },
	{ "critical-path", 0, CLI_FLAG, AT(query.critical_path), NULL,
	  "show the time that the end of the run waited for" },
	{ "path-to", 0, CLI_COUNT, AT(query.needs.path_tid), CLI_VALUE("TID"),
	  "show the critical path that ends in this thread" },
	{ "percentage", 0, CLI_STRING, AT(given.percentage),
	  CLI_ONE_OF("KIND", "absolute", "relative"),
	  "for shares of all samples or of those shown" },
	{ 0 },
};

const struct cli_option base_option_group[] = {
	{ "base", 0, CLI_STRINGS, AT(given.base), CLI_INPUT("FILE"),
	  "show what changed since this recording, pprof file or @LIST; may be repeated" },
	{ 0 },
};

const struct cli_option symbol_option_group[] = {
	{ "symfs", 0, CLI_STRING, AT(query.files.symfs), CLI_FOLDER,
	  "look for binaries under this folder" },
	{ "buildid-dir", 0, CLI_STRING, AT(query.buildid_dir), CLI_FOLDER,
	  "perf's build-id cache (default: ~/.debug)" },
	{ "debug-dir", 0, CLI_STRINGS, AT(query.files.debug_roots), CLI_FOLDER,
	  "search this tree for files by build-id (repeatable)" },
	{ "archive", 0, CLI_STRING, AT(query.archive), CLI_FILE,
	  "take binaries from an archive of perfsift's or perf's" },
	{ "kallsyms", 0, CLI_STRING, AT(query.files.kallsyms), CLI_FILE,
	  "a copy of the recorded machine's /proc/kallsyms" },
	{ "vmlinux", 'k', CLI_STRING, AT(query.files.vmlinux), CLI_FILE,
	  "the recorded machine's kernel" },
	{ "ignore-vmlinux", 0, CLI_FLAG, AT(query.files.ignores_vmlinux), NULL,
	  "take the kernel's names from kallsyms alone" },
	{ "trust-files", 0, CLI_FLAG, AT(query.files.trusts_files), NULL,
	  "use files that look changed, unless the build-id differs" },
	{ "demangle", 0, CLI_CHOICE, AT(given.demangle), NULL,
	  "decode C++, Rust, D and OCaml names (default: on)" },
	{ "demangle-kernel", 0, CLI_FLAG, AT(query.files.demangle_kernel), NULL,
	  "decode the kernel's names too" },
	{ "itrace", 0, CLI_OPTIONAL_STRING, AT(given.itrace), CLI_VALUE("OPTIONS"),
	  "which samples to make of an Intel PT trace, such as i1000ig" },
	{ "no-itrace", 0, CLI_FLAG, AT(given.no_itrace), NULL, "leave hardware traces undecoded" },
	{ 0 },
};

const struct cli_option pair_option_group[] = {
	{ "start", 0, CLI_STRING, offsetof(struct pairing_options, start), CLI_VALUE("EVENT"),
	  "the event that begins a call (default: system calls and probes)" },
	{ "end", 0, CLI_STRING, offsetof(struct pairing_options, end), CLI_VALUE("EVENT"),
	  "the event that ends it" },
	{ "key", 0, CLI_STRING, offsetof(struct pairing_options, key), CLI_VALUE("FIELDS"),
	  "pair them by these fields, and not by thread" },
	{ 0 },
};

struct error *prepare_pairing(struct invocation *invocation, struct pairing_options *pair)
{
	// Only one way of decoding gives all calls, so --itrace has no more to say than this.
	pair->prefers_trace = invocation->given.itrace;
	invocation->given.itrace = NULL;
	invocation->given.no_itrace |= pair->start != NULL;
	invocation->query.itrace = ITRACE_FOR_CALLS;
	return !pair->start != !pair->end || (pair->key && !pair->start)
		       ? error_new("--start and --end go together, and --key needs both")
		       : prepare_query(invocation);
}

static struct error *prepare_filter(const struct query_words *given, struct filter *filter)
{
	struct error *error =
		error_wrap(label_filter_parse(&filter->labels, &given->where), "--where");

	for (const struct cli_option *row = filter_option_group; row->name && !error; row++) {
		size_t kind = (row->offset - AT(given.tests)) / sizeof(*given->tests);

		if (kind < FILTER_KINDS && given->tests[kind])
			error = error_wrap(filter_add(filter, kind, given->tests[kind]), "--%s",
					   row->name);
	}
	if (!error && given->tests[FILTER_PARENT] && !given->shows_parents &&
	    !filter->exclude_other)
		return error_new(
			"--parent has no column here; add -x to keep only the samples that have one");
	if (filter->exclude_other && !error)
		filter_default_parent(filter);
	filter->relative = !strcmp(given->percentage ?: "", "relative");
	filter->sites.inlines = cli_chosen(given->inlines, true);
	return error;
}

/** Without --itrace, what the command has put into the query holds, or else what suits a profile.
 */
static struct error *prepare_itrace(const struct query_words *given, struct query *query)
{
	const char *functions = query->itrace.functions;
	struct error *error = NULL;
	char unsupported[2] = "";

	if (given->itrace && *given->itrace)
		error = itrace_options_parse(given->itrace, &query->itrace, unsupported);
	else if (!itrace_options_decode(&query->itrace))
		query->itrace = ITRACE_FOR_PROFILES;
	query->itrace.functions = functions;
	if (given->no_itrace)
		query->itrace = (struct itrace_options){ 0 };
	else if (*unsupported && !error)
		WARN(query->diagnostics, "hardware-trace/option", 1, .subjects = { unsupported });
	return error;
}

static struct error *prepare_files(const struct query_words *given, struct query *query)
{
	if (query->files.vmlinux && query->files.ignores_vmlinux)
		return error_new("--vmlinux and --ignore-vmlinux exclude each other");
	if (query->archive && query->buildid_dir)
		return error_new(
			"--archive and --buildid-dir both name the build-id cache; give one");
	vector_each(folder, &query->files.debug_roots) {
		AUTO_CLOSE int fd = open(*folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

		if (fd < 0)
			return error_from_errno("--debug-dir: cannot read %s", *folder);
	}
	query->files.demangle = cli_chosen(given->demangle, true);
	return prepare_itrace(given, query);
}

static struct error *prepare_inputs(struct query_words *given, struct input_list *inputs,
				    struct arena *arena)
{
	uint32_t side = given->base.count > 0;
	struct error *error = NULL;

	vector_each(word, &given->base)
		error = error ?: input_list_add(inputs, *word, 0, arena);
	if (side && !given->paths.count)
		vector_push(inputs,
			    (struct input){ DEFAULT_INPUT, .side = side, .is_default = true });
	vector_each(word, &given->paths) {
		error = error ?: input_list_add(inputs, *word, side, arena);
		side += given->has_side_for_each_path;
	}
	return error;
}

struct error *prepare_query(struct invocation *invocation)
{
	struct query_words *given = &invocation->given;
	struct query *query = &invocation->query;

	query->diagnostics = &invocation->diagnostics;
	if (query->off_cpu && query_wall_view(query) != WALL_OFF_CPU)
		return error_new("--off-cpu cannot be used with %s",
				 wall_view_option(query_wall_view(query)));

	struct error *error = prepare_filter(given, &query->filter) ?: prepare_files(given, query);

	error = error ?: prepare_inputs(given, &query->inputs, &invocation->arena);
	if (error || !given->output)
		return error;
	return protect_inputs(invocation, given->output)
		       ?: output_redirect(&invocation->output, given->output);
}

struct error *ask_for_stacks(struct invocation *invocation)
{
	return prepare_query(invocation) ?: query_stacks(&invocation->query, &invocation->answer);
}

struct error *ask_for_samples(struct invocation *invocation, const char *reader)
{
	if (invocation->query.inputs.count > 1)
		return error_new("%s reads one recording; give -i once%s",
				 reader ?: invocation->command->name,
				 invocation->given.paths.count > 1 ? "" : ", and not a list");
	return query_samples(&invocation->query, &invocation->answer);
}

struct error *refuse_stack_options(struct invocation *invocation, const char *reader)
{
	const struct filter *filter = &invocation->query.filter;
	const struct cli_option *unfolds =
		cli_first_given((struct cli_group){ unfold_option_group, invocation });
	// These two count where a filter looks at the stack.
	const char *idle = filter->sites.max_stack && !filter->on_stack	      ? "max-stack"
			   : filter->skip_inner && !filter_tests_code(filter) ? "skip-inner"
			   : unfolds && !filter->on_calls		      ? unfolds->name
									      : NULL;

	return idle ? error_new("--%s would change nothing, as %s shows no stacks", idle, reader)
		    : NULL;
}

void invocation_end_query(struct invocation *invocation)
{
	answer_fini(&invocation->answer);
	query_fini(&invocation->query);
	vector_fini(&invocation->given.paths);
	vector_fini(&invocation->given.base);
	vector_fini(&invocation->given.where);
}
