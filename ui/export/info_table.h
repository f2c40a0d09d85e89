/** `perfsift info` as JSON, or as CSV with a line for each binary. */
#pragma once

#include "ui/export/table.h"
#include "ui/text/info_text.h"

void info_table_write(const struct inventory *inventory, const struct info_style *style,
		      enum table_format format, struct output *output);
