/**
 * Samples with stacks, on their way from a worker into the profile.
 *
 * Most stacks are rare, so a worker that interned them would leave nearly as much for the merge to
 * do again. It only lists their frames, and the merge looks for many stacks side by side.
 */
#pragma once

#include "util/profile/merge.h"

struct listed_entry {
	struct entry entry;  // as yet without its stack
	uint32_t first_frame, depth;
};

/** A zeroed list is empty. Its ids are those of the worker's own profile. */
struct stack_list {
	VECTOR(struct listed_entry) entries;
	struct u32_vector frames;  // those of each stack, outermost first
	struct u32_vector recent;  // by hash: where an equal entry may be
};

/** The stack of @entry is @frames, outermost first. */
void stack_list_add(struct stack_list *list, struct entry entry, const struct u32_vector *frames);

/** Empties @list into the target of @merge, which has just taken a step. */
void stack_list_merge(struct stack_list *list, const struct merge *merge);

void stack_list_fini(struct stack_list *list);
