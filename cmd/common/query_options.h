/** The options that fill in the invocation's query, which all commands share. */
#pragma once

#include "cmd/cli/cli.h"
#include "cmd/common/verbose.h"
#include "util/latency/pairing.h"

// The values of each of these groups are the invocation itself.
extern const struct cli_option input_option_group[];
extern const struct cli_option output_option_group[];
extern const struct cli_option filter_option_group[];
extern const struct cli_option unfold_option_group[];
extern const struct cli_option share_option_group[];
extern const struct cli_option base_option_group[];
extern const struct cli_option symbol_option_group[];

/** This one fills a struct pairing_options. */
extern const struct cli_option pair_option_group[];
/** In place of prepare_query(). */
MUST_CHECK struct error *prepare_pairing(struct invocation *invocation,
					 struct pairing_options *pair);

/** For a command that names its inputs in another way: all but the first option, -i. */
#define RUN_OPTION_GROUP (input_option_group + 1)

/** The groups of a command that takes samples as they came. Its own are the other arguments. */
#define SAMPLE_GROUPS(invocation, ...)                                                             \
	{                                                                                          \
		{ input_option_group, invocation }, __VA_ARGS__,                                   \
			{ filter_option_group, invocation }, { unfold_option_group, invocation },  \
			{ symbol_option_group, invocation }, { verbose_option_group, invocation }, \
			{ 0 },                                                                     \
	}

/** The same for a command that works on a profile. */
#define PROFILE_GROUPS(invocation, ...)                                             \
	SAMPLE_GROUPS(invocation, __VA_ARGS__, { output_option_group, invocation }, \
		      { share_option_group, invocation })

/** Completes the query from the parsed options, and sends the output where they say. */
MUST_CHECK struct error *prepare_query(struct invocation *invocation);

/** That, and query_stacks(). */
MUST_CHECK struct error *ask_for_stacks(struct invocation *invocation);

/** query_samples() of a prepared query. @reader is what takes only one input; NULL for the command.
 */
MUST_CHECK struct error *ask_for_samples(struct invocation *invocation, const char *reader);

/** For a @reader that shows no stacks: refuses the options that would only change how they look. */
MUST_CHECK struct error *refuse_stack_options(struct invocation *invocation, const char *reader);

/** Frees the query, its answer, and the options that it was made from. */
void invocation_end_query(struct invocation *invocation);
