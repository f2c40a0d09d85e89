/** `lock contention` and `lock report`, in perf's text and as tables. */
#pragma once

#include "ui/write/table.h"
#include "util/locks/locks.h"

struct locks_style {
	enum lock_grouping grouping;
	struct u32_vector columns;  // measures
	const char *separator;	    // or NULL for aligned text
	bool is_report, is_quiet, shows_stacks;
};

void locks_text_write(const struct locks *locks, const struct locks_style *style,
		      struct output *output);
void locks_table_write(const struct locks *locks, enum lock_grouping grouping,
		       enum table_format format, struct output *output);
