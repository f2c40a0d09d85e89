#include "util/base/table.h"

#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
	return XXH3_64bits(bytes, size);
}

void table_index_grow(struct table_index *index)
{
	if (index->size > UINT32_MAX / 2)  // positions would no longer fit in 32 bits
		alloc_fail();

	struct table_index grown = { .size = index->size ? index->size * 2 : 16 };

	// The top bits of a tag pick its slot, so this loop reads and writes memory in order.
	grown.slots = xcalloc(grown.size, sizeof(*grown.slots));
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
