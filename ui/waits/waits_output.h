/** The lists of `perfsift waits`, as text and as tables. */
#pragma once

#include "ui/write/table.h"
#include "util/waits/waits.h"

/** The names of the lists that stand alone, in the order of enum wait_list. */
#define WAIT_LIST_NAMES "threads", "causes", "stacks", "futexes", "path"

struct waits_style {
	unsigned lists;	 // a bit for each that is shown
	uint64_t limit;	 // of the rows of each
	bool is_whole;	 // the text has whole names, and all wakers and waiters
};

void waits_text_write(const struct waits *waits, struct waits_style style, struct output *output);
void waits_table_write(const struct waits *waits, struct waits_style style,
		       enum table_format format, struct output *output);
