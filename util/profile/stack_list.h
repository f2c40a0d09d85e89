/**
 * Samples with stacks, on their way from a worker into the profile.
 *
 * Most stacks are rare, so a worker that interned them would leave nearly as much for the merge to
 * do again. It only lists their frames, and looks for them in the profile, many side by side. Only
 * adding the parts that are new is done in turn. The entries are then summed in the shards.
 */
#pragma once

#include "util/profile/merge.h"
#include "util/profile/shards.h"

struct listed_entry {
	struct entry entry;	      // its stack is the part that has been found
	uint32_t first_frame, depth;  // of the rest
};

/** A zeroed list is empty. Its ids are those of the worker's own profile. */
struct stack_list {
	VECTOR(struct listed_entry) entries;
	struct u32_vector frames;	   // those of each stack, outermost first
	VECTOR(struct table_slot) recent;  // by hash: where an equal entry may be
};

/** The stack of @entry is @frames, outermost first. */
void stack_list_add(struct stack_list *list, struct entry entry, const struct u32_vector *frames);

/** Lets workers search the stacks of a profile while the one whose turn it is adds to them. */
struct stack_guard {
	pthread_rwlock_t adding_frames;
	pthread_rwlock_t moving;  // held for writing only while the arrays of stacks grow
	atomic_size_t settled;	  // the stacks below this may be read
};

/** A writer goes first, since every worker waits for its turn to end. */
static inline void stack_guard_init(struct stack_guard *guard)
{
	*guard = (struct stack_guard){ PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
				       PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP, 1 };
}

/** At any time: finds as much of each stack as the target of @merge has. */
void stack_list_search(struct stack_list *list, struct merge *merge, struct stack_guard *guard);

/** Then in turn: takes a step of @merge, and adds the rest. */
void stack_list_merge(struct stack_list *list, struct merge *merge, struct stack_guard *guard);

/** After that, at any time: empties @list, whose first entry has @position. */
void stack_list_sum(struct stack_list *list, const struct merge *merge, struct shard_feed *feed,
		    uint64_t position);

void stack_list_fini(struct stack_list *list);

/** Gives @target all of its entries. They have no index, as after profile_seal(). */
void stack_sums_gather(struct shards *shards, struct profile *target);
