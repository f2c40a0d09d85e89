/** `perfsift stacks` as text, JSON or CSV. */
#pragma once

#include "ui/stacks/stack_words.h"
#include "ui/write/table.h"
#include "util/system/output.h"

/** @lists has the stacks to show for each event of the profile. */
void stack_text_write(const struct distinct_stacks *stacks, const struct shortlist *lists,
		      const struct stack_style *style, struct output *output);

/** @lists has the stacks to show for each event of the profile. */
void stack_table_write(const struct distinct_stacks *stacks, const struct shortlist *lists,
		       const struct stack_style *style, enum table_format format,
		       struct output *output);
