/** No command overwrites what it reads, under any name. */
#pragma once

#include "cmd/input.h"

/** Refuses @output if it is one of @paths, or a part of a recording among them. */
MUST_CHECK struct error *protect_paths(const struct string_vector *paths, const char *output);

/** Refuses @output if writing it would harm an input of @options, or of the command line. */
MUST_CHECK struct error *protect_inputs(const struct invocation *invocation,
					const struct input_options *options, const char *output);
