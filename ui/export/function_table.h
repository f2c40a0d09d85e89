/** `perfsift functions` as JSON or CSV. */
#pragma once

#include "ui/export/table.h"
#include "ui/text/function_text.h"

void function_table_write(const struct function_listing *listing, enum table_format format,
			  struct output *output);
