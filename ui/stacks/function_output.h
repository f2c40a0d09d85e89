/** `perfsift functions` as text, JSON or CSV. */
#pragma once

#include "ui/write/table.h"
#include "util/stacks/function_costs.h"
#include "util/system/output.h"

/** What to show of the costs, in any format. */
struct function_listing {
	const struct function_costs *costs;
	VECTOR(const struct function_row *) rows;
	uint64_t call_limit;  // of callers, and of callees
	bool full_names;      // in text; the other formats always have them
};

void function_text_write(const struct function_listing *listing, struct output *output);

void function_table_write(const struct function_listing *listing, enum table_format format,
			  struct output *output);
