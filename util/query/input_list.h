/**
 * Where a command takes inputs, @FILE stands for those that FILE lists, and @- for those on
 * standard input. A line is a path, and then perhaps labels of that input, each a tab and
 * KEY=VALUE.
 */
#pragma once

#include "util/base/diagnostics.h"
#include "util/query/new_labels.h"

#define DEFAULT_INPUT "perf.data"

struct input {
	const char *path;
	struct new_labels labels;
	uint32_t side;	   // of a comparison
	const char *name;  // for messages, if the path would say nothing; or NULL
	bool is_default;   // nobody named it, so standard input may take its place
};

DEFINE_VECTOR(input_list, struct input);

/** Appends the inputs that @word names, on @side. What a list holds is kept in @arena. */
MUST_CHECK struct error *input_list_add(struct input_list *inputs, const char *word, uint32_t side,
					struct arena *arena);

/** The name of @input, after the last @folders of its path. */
const char *input_short_path(const struct input *input, size_t folders);

/** How many folders it takes to tell the inputs apart, as with old/perf.data and new/perf.data. */
size_t input_list_telling_folders(const struct input_list *inputs);

/** Names the inputs on @side in a few words. */
const char *input_list_title(const struct input_list *inputs, uint32_t side, struct arena *arena);

/** "-" if a recording or a profile comes on standard input, or else DEFAULT_INPUT. It may wait. */
const char *input_default(struct diagnostics *diagnostics);
