/**
 * Records that are looked at where they lie in the page cache. Copying them out costs up to twice
 * as much when only the start of each is wanted.
 *
 * Another process may change what is mapped, so whatever is checked first and trusted afterwards,
 * such as the end of a string, must be copied. What is cut off reads as zeros: see shrink_guard.h.
 */
#pragma once

#include "util/base/macros.h"

/** A zeroed one shows nothing. */
struct record_view {
	const uint8_t *bytes;
	uint64_t offset, end;  // in the file
};

enum {
	RECORD_VIEW_ALIGNMENT = 2 * 1024 * 1024	 // lets the kernel map huge pages whole
};

/** Shows @fd from the aligned @offset to @end instead; or nothing, if it cannot be mapped. */
void record_view_move(struct record_view *view, int fd, uint64_t offset, uint64_t end);
void record_view_fini(struct record_view *view);

/** The byte at @offset of the file, which the view must show. */
static inline const uint8_t *record_view_at(const struct record_view *view, uint64_t offset)
{
	return view->bytes + (offset - view->offset);
}
