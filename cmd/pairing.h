/** The options of the commands that pair entries with exits. */
#pragma once

#include "cmd/input.h"
#include "util/latency/pairing.h"

/** A zeroed struct holds the defaults. */
struct pair_options {
	const char *start, *end, *key;
};

extern const struct cli_option pair_option_group[];

/** Which calls count, for a command that does not take all of report's filters. */
struct call_filter_options {
	const char *lists[FILTER_KINDS];
	const char *times;
};

extern const struct cli_option call_filter_option_group[];

/** An open recording and how to pair it. It points into itself, so it must not move. */
struct pairing_input {
	struct replay replay;
	struct pairing_options options;
	struct filter filter;
	struct window window;
};

/** @opened is zeroed. Call pairing_input_fini() whether or not it succeeds. */
MUST_CHECK struct error *pairing_input_open(struct pairing_input *opened,
					    struct invocation *invocation,
					    const struct input_options *input,
					    const struct pair_options *pair,
					    const struct call_filter_options *filter);
void pairing_input_fini(struct pairing_input *opened);
