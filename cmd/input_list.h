/** Where a command takes inputs, @FILE stands for the paths in FILE, and @- for those on stdin. */
#pragma once

#include "cmd/command.h"

/**
 * Appends @words to @paths, with each list replaced by its lines, which last as long as the
 * invocation. Refuses an output that would replace a list, or an input that one names.
 */
MUST_CHECK struct error *input_list_expand(struct invocation *invocation,
					   const struct string_vector *words,
					   struct string_vector *paths);
