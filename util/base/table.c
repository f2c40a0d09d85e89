#include "util/base/table.h"

#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
	return XXH3_64bits(bytes, size);
}

void *table_new_slots(size_t count, size_t slot_size)
{
	if (count > UINT32_MAX)	 // positions would no longer fit in 32 bits
		alloc_fail();

	// A slot is read before it is written, which would fault each of calloc()'s pages in twice.
	void *slots = xreallocarray(NULL, count, slot_size);

	return memset(slots, 0, count * slot_size);
}

void table_index_grow(struct table_index *index)
{
	struct table_index grown = { .size = index->size ? index->size * 2 : 16 };

	// The top bits of a tag pick its slot, so this loop reads and writes memory in order.
	grown.slots = table_new_slots(grown.size, sizeof(*grown.slots));
	for (size_t i = 0; i < index->size; i++) {
		if (!index->slots[i].entry)
			continue;

		struct table_slot *slot = table_index_first(&grown, index->slots[i].tag);

		while (slot->entry)
			slot = table_index_next(&grown, slot);
		*slot = index->slots[i];
	}
	free(index->slots);
	*index = grown;
}

void table_index_fini(struct table_index *index)
{
	free(index->slots);
	*index = (struct table_index){ 0 };
}
