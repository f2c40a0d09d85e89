/** How many stacks stopped short of their roots, and why; and the warnings that say so. */
#pragma once

#include "util/replay/replay.h"
#include "util/unwind/unwind.h"

/** The most frames in a chain. An event that asks for no number gets the kernel's default. */
static inline size_t attr_max_stack(const struct attr *attr)
{
	return attr->sample_max_stack ?: PERF_MAX_STACK_DEPTH;
}

struct stack_end_count {
	struct stack_end end;
	uint64_t samples;
};

static inline uint64_t stack_end_count_hash(const struct stack_end_count *count)
{
	return hash_pair(count->end.cause, (uintptr_t)count->end.dso);
}

static inline bool stack_end_count_equal(const struct stack_end_count *a,
					 const struct stack_end_count *b)
{
	return a->end.cause == b->end.cause && a->end.dso == b->end.dso;
}

DEFINE_TABLE(stack_end_table, struct stack_end_count, stack_end_count_hash, stack_end_count_equal);

/** A zeroed struct has counted nothing. */
struct stack_ends {
	uint64_t samples, partial_samples;
	struct stack_end_table partial;
	// Chains of frame pointers in which the user code has no caller, or one that is not code.
	uint64_t lone_samples, junk_samples;

	// If a filter has since hidden some of the samples: how many are left.
	bool is_narrowed;
	uint64_t shown, shown_partial;
};

void stack_ends_count_partial(struct stack_ends *ends, struct stack_end end, uint64_t samples);
void stack_ends_add(struct stack_ends *sum, const struct stack_ends *more);

/** Warns of partial stacks and of broken chains, with their causes and cures, unless few. */
void stack_ends_warn(const struct stack_ends *ends, const struct replay *replay);

void stack_ends_fini(struct stack_ends *ends);
