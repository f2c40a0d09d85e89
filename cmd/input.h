/** The options that name a recording and its symbols, which most commands share. */
#pragma once

#include "cmd/cli/cli.h"
#include "util/query/new_labels.h"
#include "util/replay/replay.h"

/** A zeroed struct holds the defaults. */
struct input_options {
	struct string_vector paths;
	uint64_t jobs;
	bool force, strict;
	const char
		*sole_reader;  // what takes only one input, if the rest of the command takes more
	struct string_vector where;
	struct new_labels labels;  // for every sample of the result

	const char *symfs, *kallsyms, *vmlinux, *buildid_dir;
	struct string_vector debug_dirs;
	const char *archive;
	enum cli_choice demangle;
	const char *itrace;
	bool no_itrace;
};

/** These groups fill a struct input_options. */
extern const struct cli_option recording_option_group[];
extern const struct cli_option symbol_option_group[];
/** For the commands that read their inputs as sources. */
extern const struct cli_option where_option_group[];

void input_options_fini(struct input_options *options);

unsigned input_jobs(const struct input_options *options);

/** Sends the invocation's output to @path, unless that is NULL. */
MUST_CHECK struct error *input_redirect_output(struct invocation *invocation,
					       const struct input_options *options,
					       const char *path);

/** Makes what all inputs share, the first time. */
MUST_CHECK struct error *input_prepare(struct invocation *invocation,
				       const struct input_options *options);

/** The input of a command that names none. It follows input_prepare(). */
const char *input_default_path(const struct invocation *invocation);

/** How to open an input, with all the jobs. It follows input_prepare(). */
struct replay_options input_replay_options(const struct invocation *invocation,
					   const struct input_options *options, bool wants_symbols);

/** replay_open(), and a warning of what @options leave undecoded. Any thread may call. */
MUST_CHECK struct error *input_open_path(const struct input_options *options, const char *path,
					 const struct replay_options *how,
					 struct diagnostics *diagnostics, struct replay *replay);

/** Opens and indexes the one recording. Call replay_fini() whether or not it succeeds. */
MUST_CHECK struct error *input_open(struct invocation *invocation,
				    const struct input_options *options, bool wants_symbols,
				    struct replay *replay);

/** Returns whether the recording has no samples, and warns of that unless it is incomplete. */
bool input_warn_if_empty(const struct replay *replay);
