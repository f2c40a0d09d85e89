/** Sorting by a number in linear time, for tables too large for qsort() to be quick. */
#pragma once

#include "util/base/vector.h"

/** Sorts items that begin with a uint64_t by it. Stable, and one pass if they are in order. */
void radix_sort(void *items, size_t count, size_t item_size);

#define vector_radix_sort(v) radix_sort((v)->items, (v)->count, vector_item_size(v))
