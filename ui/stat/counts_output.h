/** `stat report`, in perf's text and as tables. */
#pragma once

#include "ui/write/table.h"
#include "util/stat/counts.h"

struct counts_writer {
	struct output *output;
	const struct features *features;
	enum table_format format;
	const char *separator;	// or NULL for aligned text
	struct table *table;	// from the first round on
};

/** For the `observe` of struct count_options, with a writer as its @context. */
void counts_write_round(void *context, const struct round *round);
void counts_write_end(struct counts_writer *writer);
