/** `perfsift info` as JSON, or as CSV with a line for each binary. */
#pragma once

#include "ui/info/info_text.h"
#include "ui/write/table.h"

void info_table_write(const struct inventory *inventory, const struct info_style *style,
		      enum table_format format, struct output *output);
