/** The heat map of samples: time runs up each column, a second as a rule, and then to the next. */
#pragma once

#include "util/query/query.h"
#include "util/system/output.h"

/**
 * Says what must be read of the inputs, the first of which is open. @column_ns is 0 to have one
 * chosen that suits the span.
 */
MUST_CHECK struct error *subsecond_heatmap_request(const struct answer *answer, uint64_t column_ns,
						   struct request *request);
MUST_CHECK struct error *subsecond_heatmap_write(const struct answer *answer, uint64_t column_ns,
						 struct output *output);
