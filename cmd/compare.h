/** Reads the inputs of a command that compares: recordings or stored profiles, on several sides. */
#pragma once

#include "cmd/sources.h"
#include "util/compare/comparison.h"

/**
 * @sides has @side_count lists of paths, none empty; the paths of @input are not used. To @request
 * it adds what matching needs. Call comparison_fini() whether or not it succeeds.
 */
MUST_CHECK struct error *compare_load(struct invocation *invocation,
				      const struct input_options *input,
				      const struct string_vector *sides, size_t side_count,
				      const struct comparison_options *options,
				      struct request *request, struct comparison *comparison);

/** The same, for @inputs that are in order of side. */
MUST_CHECK struct error *
compare_load_inputs(struct invocation *invocation, const struct input_options *input,
		    const struct input_list *inputs, const struct comparison_options *options,
		    struct request *request, struct comparison *comparison);

/** input_redirect_output(), with the paths of the sides as the inputs that it protects. */
MUST_CHECK struct error *compare_redirect_output(struct invocation *invocation,
						 const struct input_options *input,
						 const struct string_vector *sides,
						 size_t side_count, const char *path);
