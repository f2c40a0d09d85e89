/** What every command is given, and the commands themselves: one row of main.c's table each. */
#pragma once

#include "ui/write/progress.h"
#include "util/query/query.h"
#include "util/system/output.h"

struct command;

/** A switch whose default depends on the input. */
enum cli_choice {
	CLI_UNSET,
	CLI_OFF,
	CLI_ON
};

/** The shared options that prepare_query() has yet to put in the query's terms. */
struct query_words {
	struct string_vector paths, base, where;
	const char *tests[FILTER_KINDS];
	const char *output, *percentage, *itrace;
	const char *graph_settings;  // the words of -g that ~/.perfconfig gives, or NULL
	enum cli_choice inlines, demangle, pager;
	bool force;
	bool no_itrace;	 // which a command sets too, if it has no use for a trace

	// For the command to set:
	bool has_side_for_each_path;
	bool shows_parents;
};

struct invocation {
	const struct command *command;
	int argc;  // the command's name and what follows it
	char **argv;

	struct output output;  // main() closes it, and reports a failed write
	struct diagnostics diagnostics;
	struct progress progress;
	struct query_words given;
	struct query query;  // main() frees it, and its answer
	struct answer answer;
	struct arena arena;
	const char *settings_used;  // for a message that they may be the cause of; or NULL
	bool is_verbose;	    // the meters are shown at the end
	bool is_strict;		    // a warning makes it fail
	bool found_regression;	    // which makes the exit status 1, unless there is an error
	bool is_completing;	    // the words are unfinished: see complete.h
	bool asked_for_help;  // or for completion, and got it: the command is to do nothing more
};

struct command {
	const char *name;
	const char *arguments;	// for the usage line
	const char *summary;
	struct error *(*run)(struct invocation *invocation);
	bool takes_files;  // as operands
	bool is_unpaged;   // by default, as it makes a file or a verdict
};

/** The output, once the progress line is out of its way. */
static inline struct output *invocation_output(struct invocation *invocation)
{
	progress_stop(&invocation->progress);
	return &invocation->output;
}

MUST_CHECK struct error *annotate_command(struct invocation *invocation);
MUST_CHECK struct error *archive_command(struct invocation *invocation);
MUST_CHECK struct error *bench_command(struct invocation *invocation);
MUST_CHECK struct error *buildid_list_command(struct invocation *invocation);
MUST_CHECK struct error *c2c_command(struct invocation *invocation);
MUST_CHECK struct error *data_command(struct invocation *invocation);
MUST_CHECK struct error *diff_command(struct invocation *invocation);
MUST_CHECK struct error *evlist_command(struct invocation *invocation);
MUST_CHECK struct error *export_command(struct invocation *invocation);
MUST_CHECK struct error *flamegraph_command(struct invocation *invocation);
MUST_CHECK struct error *functions_command(struct invocation *invocation);
MUST_CHECK struct error *gate_command(struct invocation *invocation);
MUST_CHECK struct error *heatmap_command(struct invocation *invocation);
MUST_CHECK struct error *info_command(struct invocation *invocation);
MUST_CHECK struct error *latency_command(struct invocation *invocation);
MUST_CHECK struct error *lock_command(struct invocation *invocation);
MUST_CHECK struct error *report_command(struct invocation *invocation);
MUST_CHECK struct error *sched_command(struct invocation *invocation);
MUST_CHECK struct error *script_command(struct invocation *invocation);
MUST_CHECK struct error *stacks_command(struct invocation *invocation);
MUST_CHECK struct error *stat_command(struct invocation *invocation);
MUST_CHECK struct error *waits_command(struct invocation *invocation);
