#include "util/unwind/rule_index.h"

#include <stdatomic.h>

#include "util/base/table.h"

enum {
	FIRST_BITS = 4
};

struct rule_slot {
	uint64_t offset;
	_Atomic(const struct rule *) rule;  // written last, and once; NULL in a free slot
};

struct rule_slots {
	struct rule_slots *outgrown;  // kept, as a reader may still be in it
	unsigned bits;
	struct rule_slot items[];
};

static size_t slot_count(const struct rule_slots *slots)
{
	return slots ? (size_t)1 << slots->bits : 0;
}

static size_t first_slot(const struct rule_slots *slots, uint64_t offset)
{
	return hash_u64(offset) >> (64 - slots->bits);
}

const struct rule *rule_index_find(const struct rule_index *index, uint64_t offset)
{
	const struct rule_slots *slots = index->slots;

	if (!slots)
		return NULL;
	for (size_t at = first_slot(slots, offset);; at = (at + 1) & (slot_count(slots) - 1)) {
		const struct rule *rule = slots->items[at].rule;

		if (!rule || slots->items[at].offset == offset)
			return rule;
	}
}

static void put(struct rule_slots *slots, uint64_t offset, const struct rule *rule)
{
	size_t at = first_slot(slots, offset);

	for (; slots->items[at].rule; at = (at + 1) & (slot_count(slots) - 1))
		assert(slots->items[at].offset != offset);
	slots->items[at].offset = offset;
	atomic_store_explicit(&slots->items[at].rule, rule, memory_order_release);
}

static struct rule_slots *grow(struct rule_slots *old)
{
	unsigned bits = old ? old->bits + 1 : FIRST_BITS;
	struct rule_slots *slots = xcalloc(1, sizeof(*slots) + (sizeof(struct rule_slot) << bits));

	slots->outgrown = old;
	slots->bits = bits;
	for (size_t i = 0; i < slot_count(old); i++)
		if (old->items[i].rule)
			put(slots, old->items[i].offset, old->items[i].rule);
	return slots;
}

void rule_index_add(struct rule_index *index, uint64_t offset, const struct rule *rule)
{
	if (++index->count * 4 > slot_count(index->slots) * 3)
		index->slots = grow(index->slots);
	put(index->slots, offset, rule);
}

void rule_index_fini(struct rule_index *index)
{
	for (struct rule_slots *slots = index->slots, *next; slots; slots = next) {
		next = slots->outgrown;
		free(slots);
	}
}
