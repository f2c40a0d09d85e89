/** The cells of many sites at once. They are made on all cores, and only numbered in turn. */
#pragma once

#include "util/report/report.h"

/**
 * Adds the cells of @count sites to the report's columns of frames, as one thread would. Appends to
 * @numbers, for each site, the number of its cell in each of those columns.
 */
void site_cells_add(struct report *report, const struct site *sites, size_t count,
		    struct u32_vector *numbers);
