/** Step 2 of filter.h: the tests that see every call, inlined or not, and remove some. */
#pragma once

#include "util/base/bounds.h"
#include "util/select/filter.h"

/** What is left of a frame. */
struct pruned_frame {
	uint32_t marks;	 // those of all its calls, but that of FILTER_HIDE only if none is left
	size_t line_count;
	struct source_line lines[MAX_INLINE_DEPTH];
	bool has_new_function;	// the real one is hidden, so the last line's takes its place
};

/** @lines are the frame's, innermost first. */
void pruning_of_frame(const struct filter *filter, struct frame_names names,
		      const struct source_line *lines, size_t line_count,
		      struct pruned_frame *result);

/** Whether a sample is shown, by the marks of all its frames. */
static inline bool pruning_shows(const struct filter *filter, uint32_t marks)
{
	return !(marks & MARK(FILTER_IGNORE)) && !(filter->on_calls & MARK(FILTER_FOCUS) & ~marks);
}

/** Rewrites the frames and stacks of a finished profile, and notes which entries are hidden. */
void pruning_apply(const struct filter *filter, struct profile *profile);
