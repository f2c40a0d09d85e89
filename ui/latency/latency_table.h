/** The latency of calls as JSON or CSV. */
#pragma once

#include "ui/latency/latency_text.h"
#include "ui/write/table.h"

/** CSV is one table: the tree, the histograms or the slowest calls if wanted, or else the rows. */
void latency_table_write(const struct latency_listing *listing, enum table_format format,
			 struct output *output);
