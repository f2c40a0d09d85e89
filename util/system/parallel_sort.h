/** Sorting on all cores, for comparisons that cost more than moving the items. */
#pragma once

#include "util/base/vector.h"

/** As qsort_r(). No two items may compare equal, and any thread may call @compare. */
void parallel_sort(unsigned jobs, void *items, size_t count, size_t item_size,
		   int (*compare)(const void *left, const void *right, void *context),
		   void *context);

#define vector_parallel_sort(jobs, v, compare, context) \
	parallel_sort(jobs, (v)->items, (v)->count, vector_item_size(v), compare, (void *)(context))
