/** The stack of the sample before, whose outer calls the next one usually repeats. */
#pragma once

#include "util/replay/stack_walk.h"

struct known_call {
	struct call call;
	size_t result;	// whatever the user has made of the stack down to this call
};

/** A zeroed one is empty. */
struct last_stack {
	VECTOR(struct known_call) levels;  // outermost first
	space_id user_space, kernel_space;
};

/**
 * Replaces the stack with @calls, which are innermost first and in the spaces of @locator. Returns
 * how many of the outermost levels are as they were, results included; the caller fills in the
 * results of the others.
 */
static inline size_t last_stack_replace(struct last_stack *last, const struct locator *locator,
					const struct call *calls, size_t count)
{
	bool has_same_spaces = last->user_space.n == locator->user_space.n &&
			       last->kernel_space.n == locator->kernel_space.n;
	size_t shared = 0, limit = has_same_spaces ? min_u64(count, last->levels.count) : 0;

	while (shared < limit &&
	       call_equal(&last->levels.items[shared].call, &calls[count - 1 - shared]))
		shared++;
	vector_reserve(&last->levels, count);
	last->levels.count = count;
	for (size_t depth = shared; depth < count; depth++)
		last->levels.items[depth].call = calls[count - 1 - depth];
	last->user_space = locator->user_space;
	last->kernel_space = locator->kernel_space;
	return shared;
}

static inline void last_stack_forget(struct last_stack *last)
{
	last->levels.count = 0;
}

static inline void last_stack_fini(struct last_stack *last)
{
	vector_fini(&last->levels);
}
