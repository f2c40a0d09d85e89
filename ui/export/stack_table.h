/** `perfsift stacks` as JSON or CSV. */
#pragma once

#include "ui/export/table.h"
#include "ui/text/stack_words.h"

/** @lists has the stacks to show for each event of the profile. */
void stack_table_write(const struct distinct_stacks *stacks, const struct shortlist *lists,
		       const struct stack_style *style, enum table_format format,
		       struct output *output);
