/**
 * Samples without stacks, on their way from a worker into the profile.
 *
 * Nearly every address of a large program is met by every worker, so a table for each would only
 * repeat the work and the memory. A worker just lists its samples, summing those that repeat soon,
 * and then adds them to the shards.
 */
#pragma once

#include "util/profile/merge.h"
#include "util/profile/shards.h"

/** All that tells an entry from others, except for its leaf's offset. These are few. */
struct leaf_kind {
	dso_id dso;
	labels_id labels;
	uint32_t event, cpumode;
};

static inline uint64_t leaf_kind_hash(const struct leaf_kind *kind)
{
	return hash_pair((uint64_t)kind->dso.n << 32 | kind->labels.n,
			 (uint64_t)kind->event << 32 | kind->cpumode);
}

static inline bool leaf_kind_equal(const struct leaf_kind *a, const struct leaf_kind *b)
{
	return a->dso.n == b->dso.n && a->labels.n == b->labels.n && a->event == b->event &&
	       a->cpumode == b->cpumode;
}

DEFINE_TABLE(leaf_kinds, struct leaf_kind, leaf_kind_hash, leaf_kind_equal);

struct listed_leaf {
	uint64_t offset;
	uint32_t kind;
	uint32_t samples;
	uint64_t period;
};

enum {
	RECENT_LEAF_BITS = 11
};

/** A zeroed list is empty. Its ids are those of the worker's own profile. */
struct leaf_list {
	VECTOR(struct listed_leaf) leaves;
	struct table_slot recent[1 << RECENT_LEAF_BITS];  // by hash: where an equal leaf may be
	struct leaf_kinds kinds;
	uint32_t last_kind;
	struct u32_vector merged_kinds;	 // the number of each among those of all workers
};

static inline uint64_t leaf_hash(uint64_t offset, uint32_t kind)
{
	return hash_u64(offset + ((uint64_t)kind << 40));
}

static inline void leaf_list_add(struct leaf_list *list, struct leaf_kind kind, uint64_t offset,
				 uint64_t period)
{
	if (!list->kinds.count || !leaf_kind_equal(&list->kinds.items[list->last_kind], &kind)) {
		struct leaf_kind other = kind;	// so that the common case stays in registers

		list->last_kind = leaf_kinds_intern(&list->kinds, &other);
	}

	uint32_t tag = leaf_hash(offset, list->last_kind) >> 32;
	struct table_slot *recent = &list->recent[tag >> (32 - RECENT_LEAF_BITS)];

	if (recent->tag == tag && recent->entry < list->leaves.count) {
		struct listed_leaf *leaf = &list->leaves.items[recent->entry];

		if (leaf->offset == offset && leaf->kind == list->last_kind) {
			leaf->samples++;
			leaf->period += period;
			return;
		}
	}
	*recent = (struct table_slot){ tag, list->leaves.count };
	vector_push(&list->leaves, (struct listed_leaf){ offset, list->last_kind, 1, period });
}

/** In turn, when @merge has just taken a step: adds the list's new kinds to all workers'. */
void leaf_list_merge(struct leaf_list *list, const struct merge *merge, struct leaf_kinds *kinds);

/** After that, at any time: empties @list, whose first leaf has @position. */
void leaf_list_sum(struct leaf_list *list, struct shard_feed *feed, uint64_t position);

void leaf_list_fini(struct leaf_list *list);

/** Gives @target all of its entries and frames. They have no index, as after profile_seal(). */
void leaf_sums_gather(struct shards *shards, const struct leaf_kinds *kinds,
		      struct profile *target);
