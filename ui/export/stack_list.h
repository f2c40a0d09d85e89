/** The output of `perfsift stacks`. */
#pragma once

#include "ui/export/table.h"
#include "util/analysis/stack_variants.h"

struct stack_list_style {
	enum table_format format;
	unsigned fields;  // of enum frame_field
	enum chain_order order;
	const char *separator;	// NULL for a line a frame in text, and for ";" elsewhere
	uint64_t variant_limit;
	bool full_names;  // in text with a line a frame; the rest always has them
};

/** @lists has the stacks to show for each event of the profile. */
void stack_list_write(const struct distinct_stacks *stacks, const struct shortlist *lists,
		      const struct stack_list_style *style, struct output *output);
