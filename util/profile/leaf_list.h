/**
 * Samples without stacks, on their way from a worker into the profile.
 *
 * Nearly every address of a large program is met by every worker, so a table for each would only
 * repeat the work and the memory. A worker just lists its samples, summing those that repeat soon,
 * and one compact index finds their entries.
 */
#pragma once

#include "util/profile/merge.h"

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
	RECENT_LEAF_BITS = 12
};

/** A zeroed list is empty. Its ids are those of the worker's own profile. */
struct leaf_list {
	VECTOR(struct listed_leaf) leaves;
	uint32_t recent[1 << RECENT_LEAF_BITS];	 // by hash: where an equal leaf may be
	struct leaf_kinds kinds;
	uint32_t last_kind;
	struct u32_vector merged_kinds;	 // the number of each in the index
};

/** The entries of the target, by leaf. A zeroed index is empty. */
struct leaf_index {
	struct leaf_kinds kinds;
	struct leaf_slot *slots;
	size_t size;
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

	uint32_t *recent =
		&list->recent[leaf_hash(offset, list->last_kind) >> (64 - RECENT_LEAF_BITS)];

	if (*recent < list->leaves.count) {
		struct listed_leaf *leaf = &list->leaves.items[*recent];

		if (leaf->offset == offset && leaf->kind == list->last_kind) {
			leaf->samples++;
			leaf->period += period;
			return;
		}
	}
	*recent = list->leaves.count;
	vector_push(&list->leaves, (struct listed_leaf){ offset, list->last_kind, 1, period });
}

/**
 * Empties @list into the target of @merge, which has just taken a step. The target must get all of
 * its entries in this way, through the same @index.
 */
void leaf_list_merge(struct leaf_list *list, const struct merge *merge, struct leaf_index *index);

void leaf_list_fini(struct leaf_list *list);
void leaf_index_fini(struct leaf_index *index);
