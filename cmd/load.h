/** From the options that most commands share to a subject: a resolved profile, ready to be shown.
 */
#pragma once

#include "cmd/sources.h"
#include "cmd/view.h"
#include "util/select/subject.h"

/** A zeroed struct holds the defaults. */
struct load_options {
	struct input_options input;
	struct view_options view;
	const char *event;
	const char *output;
	struct string_vector base;  // the paths of a baseline
};

extern const struct cli_option load_option_group[];
/** For the commands that can show a baseline. */
extern const struct cli_option base_option_group[];

/** The groups of a command whose own are the arguments after @load, its struct load_options. */
#define LOAD_OPTION_GROUPS(load, ...)                                                           \
	{                                                                                       \
		{ recording_option_group, &(load)->input }, __VA_ARGS__,                        \
			{ load_option_group, (load) }, { off_cpu_option_group, &(load)->view }, \
			{ view_option_group, &(load)->view },                                   \
			{ where_option_group, &(load)->input },                                 \
			{ symbol_option_group, &(load)->input }, { 0 },                         \
	}

void load_options_fini(struct load_options *options);

/**
 * Sends the invocation's output to -o, and reads the inputs. To @request, which has what else the
 * command needs, it adds stacks, symbols, inlines if they are on, and what the filters test. Call
 * subject_fini() whether or not it succeeds.
 */
MUST_CHECK struct error *load_subject(struct invocation *invocation,
				      const struct load_options *options, struct request *request,
				      struct subject *subject);

/**
 * The same, but without a baseline the input stays open in @sources, which starts zeroed except for
 * most_kept.
 */
MUST_CHECK struct error *load_open_subject(struct invocation *invocation,
					   const struct load_options *options,
					   struct request *request, struct sources *sources,
					   struct subject *subject);
