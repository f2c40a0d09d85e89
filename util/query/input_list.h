/**
 * Where a command takes inputs, @FILE stands for those that FILE lists, and @- for those on
 * standard input. A line is a path, and then perhaps labels of that input, each a tab and
 * KEY=VALUE.
 */
#pragma once

#include "util/query/new_labels.h"

struct input {
	const char *path;
	struct new_labels labels;
	uint32_t side;	   // of a comparison
	const char *name;  // for messages, if the path would say nothing; or NULL
};

DEFINE_VECTOR(input_list, struct input);

/** Appends the inputs that @word names, on @side. What a list holds is kept in @arena. */
MUST_CHECK struct error *input_list_add(struct input_list *inputs, const char *word, uint32_t side,
					struct arena *arena);

/** Names the inputs on @side in a few words. */
const char *input_list_title(const struct input_list *inputs, uint32_t side, struct arena *arena);
