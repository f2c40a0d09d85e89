#include "util/profile/leaf_list.h"

enum {
	BATCH = 64,  // so many searches wait for memory side by side
	FIRST_INDEX_SIZE = 256,
};

/** Unlike a table's slot it holds the whole key, which spares each sample a cache miss. */
struct leaf_slot {
	uint64_t offset;
	uint32_t kind;
	uint32_t entry;	 // the position plus 1; 0 in a free slot
};

static size_t first_slot(const struct leaf_index *index, uint64_t offset, uint32_t kind)
{
	return (leaf_hash(offset, kind) >> 32) * index->size >> 32;
}

static inline struct leaf_slot *probe(const struct leaf_index *index, size_t at, uint64_t offset,
				      uint32_t kind)
{
	struct leaf_slot *slots = index->slots;

	while (slots[at].entry && (slots[at].offset != offset || slots[at].kind != kind))
		at = (at + 1) & (index->size - 1);
	return &slots[at];
}

static void grow(struct leaf_index *index)
{
	AUTO_FREE struct leaf_slot *old = index->slots;
	size_t old_size = index->size;

	index->size = max_u64(old_size * 2, FIRST_INDEX_SIZE);
	index->slots = table_new_slots(index->size, sizeof(*old));
	for (size_t i = 0; i < old_size; i++)
		if (old[i].entry)
			*probe(index, first_slot(index, old[i].offset, old[i].kind), old[i].offset,
			       old[i].kind) = old[i];
}

static void merge_kinds(struct leaf_list *list, const struct merge *merge, struct leaf_index *index)
{
	for (size_t i = list->merged_kinds.count; i < list->kinds.count; i++) {
		struct leaf_kind kind = list->kinds.items[i];

		kind.dso.n = merge->dsos.items[kind.dso.n];
		kind.labels.n = merge->label_sets.items[kind.labels.n];
		kind.event = merge->events.items[kind.event];
		vector_push(&list->merged_kinds, leaf_kinds_intern(&index->kinds, &kind));
	}
}

/** Finds or makes the entry of each leaf, and only then touches the entries and the new frames. */
static void merge_batch(struct profile *target, struct leaf_index *index,
			const struct listed_leaf *leaves, size_t count)
{
	struct entry_table *entries = &target->entries;
	size_t first_new = entries->count;
	struct frame new_frames[BATCH];
	size_t positions[BATCH];

	for (size_t i = 0; i < count; i++) {
		positions[i] = first_slot(index, leaves[i].offset, leaves[i].kind);
		__builtin_prefetch(&index->slots[positions[i]]);
	}
	for (size_t i = 0; i < count; i++) {
		const struct listed_leaf *leaf = &leaves[i];
		struct leaf_slot *slot = probe(index, positions[i], leaf->offset, leaf->kind);

		if (!slot->entry) {
			struct leaf_kind kind = index->kinds.items[leaf->kind];
			struct frame *frame = &new_frames[entries->count - first_new];

			*frame = (struct frame){ leaf->offset, kind.dso, .cpumode = kind.cpumode };
			table_prefetch_slot(&target->frames.index, frame_hash(frame));
			vector_push(entries, (struct entry){ kind.event, .labels = kind.labels });
			*slot = (struct leaf_slot){ leaf->offset, leaf->kind, entries->count };
		}
		positions[i] = slot->entry - 1;
		__builtin_prefetch(&entries->items[positions[i]].weight);
	}
	for (size_t i = first_new; i < entries->count; i++)
		entries->items[i].leaf = profile_add_frame(target, new_frames[i - first_new]);
	for (size_t i = 0; i < count; i++)
		weight_add(&entries->items[positions[i]].weight,
			   (struct weight){ leaves[i].samples, leaves[i].period });
}

void leaf_list_merge(struct leaf_list *list, const struct merge *merge, struct leaf_index *index)
{
	merge_kinds(list, merge, index);
	vector_each(leaf, &list->leaves)
		leaf->kind = list->merged_kinds.items[leaf->kind];
	for (size_t done = 0; done < list->leaves.count; done += BATCH) {
		if ((merge->target->entries.count + BATCH) * 3 > index->size * 2)
			grow(index);
		merge_batch(merge->target, index, list->leaves.items + done,
			    min_u64(BATCH, list->leaves.count - done));
	}
	list->leaves.count = 0;
}

void leaf_list_fini(struct leaf_list *list)
{
	vector_fini(&list->leaves);
	leaf_kinds_fini(&list->kinds);
	vector_fini(&list->merged_kinds);
}

void leaf_index_fini(struct leaf_index *index)
{
	leaf_kinds_fini(&index->kinds);
	free(index->slots);
}
