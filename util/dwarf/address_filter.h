/** The addresses that a unit is read for, so that nothing is kept of the rest of it. */
#pragma once

#include "util/base/macros.h"
#include <stdint.h>

/** A zeroed filter lets everything pass. */
struct address_filter {
	const uint64_t *addresses;  // rising
	size_t count;
	uint64_t gap_start, gap_end;  // known to hold none; ranges mostly come in order
};

/** Whether any of the addresses lies from @start to before @end. */
static inline bool address_filter_meets(struct address_filter *filter, uint64_t start, uint64_t end)
{
	if (!filter->count)
		return true;
	if (start < filter->gap_start || start > filter->gap_end || !filter->gap_end) {
		size_t low = 0, high = filter->count;

		while (low < high) {
			size_t middle = (low + high) / 2;

			if (filter->addresses[middle] < start)
				low = middle + 1;
			else
				high = middle;
		}
		filter->gap_start = low ? filter->addresses[low - 1] + 1 : 0;
		filter->gap_end = low < filter->count ? filter->addresses[low] : UINT64_MAX;
	}
	return filter->gap_end < end;
}
