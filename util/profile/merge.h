/**
 * Merging one profile into another, which can be done in steps while the source still grows.
 *
 * Workers use the steps to make ids independent of their number. Each takes chunks in rising order
 * and merges what a chunk added, in chunk order. An item's first appearance in the file is new to
 * whichever worker meets it, so the target sees the order that a single thread would have.
 */
#pragma once

#include <pthread.h>

#include "util/profile/profile.h"

struct merge {
	struct profile *target;
	const struct profile *source;
	// For each item of the source that has been merged, its id in the target.
	struct u32_vector events, labels, dsos, functions, frames, stacks, label_sets, entries;
	size_t stepped_frames;	// later ones are 0 unless merge_find_frames() has found them
};

/** The caller fills in `events` before the first step. */
void merge_init(struct merge *merge, struct profile *target, const struct profile *source);

/**
 * Spares the next step the frames that the target has already. Any number of workers may do this
 * while another takes a step, if that one holds @lock for writing. The frames must have no lines.
 */
void merge_find_frames(struct merge *merge, pthread_rwlock_t *lock);

/** Brings over the items that the source has gained, as yet without their weights. */
void merge_step(struct merge *merge);

/** Gives an entry of the source the ids that its parts have in the target. */
static inline void merge_translate_entry(const struct merge *merge, struct entry *entry)
{
	entry->event = merge->events.items[entry->event];
	entry->leaf.n = merge->frames.items[entry->leaf.n];
	entry->stack.n = merge->stacks.items[entry->stack.n];
	entry->labels.n = merge->label_sets.items[entry->labels.n];
}

/** Takes a last step, adds the weights, and frees the merge. */
void merge_finish(struct merge *merge);

/** Adds all of the finished @source, which it detaches. Events are matched by name. */
void merge_profile(struct profile *target, struct profile *source);
