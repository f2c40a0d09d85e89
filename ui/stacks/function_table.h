/** `perfsift functions` as JSON or CSV. */
#pragma once

#include "ui/stacks/function_text.h"
#include "ui/write/table.h"

void function_table_write(const struct function_listing *listing, enum table_format format,
			  struct output *output);
