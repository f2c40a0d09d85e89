/** The input of the commands that write each sample of a recording, in time order. */
#pragma once

#include "cmd/input.h"
#include "cmd/view.h"
#include "util/select/sample_view.h"

/** A zeroed struct holds the defaults. */
struct sample_options {
	struct input_options input;
	struct view_options view;
	const char *output;  // set by an option of the command's own
};

/** The groups of a command whose own are the arguments after @samples, its sample_options. */
#define SAMPLE_OPTION_GROUPS(samples, ...)                                  \
	{                                                                   \
		{ recording_option_group, &(samples)->input }, __VA_ARGS__, \
			{ SAMPLE_OPTION_GROUP, &(samples)->view },          \
			{ symbol_option_group, &(samples)->input }, { 0 },  \
	}

void sample_options_fini(struct sample_options *options);

/** An open recording and which samples to show. It points into itself, so it must not move. */
struct sample_input {
	struct replay replay;
	struct window window;
	struct view view;
	struct sample_view_options shown;
};

/**
 * Also sends the invocation's output where @options say. @opened is zeroed. Call
 * sample_input_fini() whether or not it succeeds.
 */
MUST_CHECK struct error *sample_input_open(struct sample_input *opened,
					   struct invocation *invocation,
					   const struct sample_options *options,
					   bool wants_symbols);
void sample_input_fini(struct sample_input *opened);
