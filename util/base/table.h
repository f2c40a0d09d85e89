/**
 * The tree's one hash table, which serves as a set, a map and an interner.
 *
 * It is a vector of items with a hash index beside it. An item holds its key and any value; the
 * equality function says which members are the key. Items stay in the order in which they were
 * added, so an item's position is a stable id, and no output can depend on hash order. Nothing is
 * ever removed. A zeroed table is empty.
 */
#pragma once

#include "util/base/vector.h"

static inline uint64_t hash_u64(uint64_t value)
{
	value *= UINT64_C(0x9e3779b97f4a7c15);
	return (value ^ (value >> 32)) * UINT64_C(0xd6e8feb86659fd93);
}

static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
	return hash_u64(hash_u64(a) + b);
}

uint64_t hash_bytes(const void *bytes, size_t size);

static inline uint64_t hash_string(const char *text)
{
	return hash_bytes(text, strlen(text));
}

struct table_slot {
	uint32_t tag;	 // the top half of the item's hash
	uint32_t entry;	 // the item's position plus 1; 0 in a free slot
};

struct table_index {
	struct table_slot *slots;
	size_t size;  // a power of two, or 0
};

/** Zeroed memory for the slots of an index. */
RETURNS_MEMORY void *table_new_slots(size_t count, size_t slot_size);
void table_index_grow(struct table_index *index);
void table_index_fini(struct table_index *index);

static inline struct table_slot *table_index_first(const struct table_index *index, uint32_t tag)
{
	return &index->slots[((uint64_t)tag * index->size) >> 32];
}

static inline struct table_slot *table_index_next(const struct table_index *index,
						  const struct table_slot *slot)
{
	return &index->slots[(size_t)(slot - index->slots + 1) & (index->size - 1)];
}

/**
 * A search of a big table waits for memory twice. Many searches can wait side by side: prefetch the
 * slot of each, then the item of each, and then search.
 */
static inline void table_prefetch_slot(const struct table_index *index, uint64_t hash)
{
	if (index->size)
		__builtin_prefetch(table_index_first(index, hash >> 32));
}

/** The position of the item that very likely has @hash, without a look at it; or else 0. */
static inline uint32_t table_index_guess(const struct table_index *index, uint64_t hash)
{
	if (!index->size)
		return 0;

	const struct table_slot *slot = table_index_first(index, hash >> 32);

	while (slot->entry && slot->tag != hash >> 32)
		slot = table_index_next(index, slot);
	return slot->entry ? slot->entry - 1 : 0;
}

static inline void table_prefetch_item(const struct table_index *index, uint64_t hash,
				       const void *items, size_t item_size)
{
	if (index->size)
		__builtin_prefetch((const char *)items +
				   table_index_guess(index, hash) * item_size);
}

/**
 * Defines `struct name` with items of @type, given `uint64_t hash(const type *)` and
 * `bool equal(const type *, const type *)`:
 *
 *   type *name_find(table, key)        the item equal to *key, or NULL
 *   uint32_t name_intern(table, item)  the position of the equal item; a new one is copied in
 *   type *name_upsert(table, item)     the same as a pointer, good until the next insertion
 *   void name_fini(table)
 */
#define DEFINE_TABLE(name, type, hash, equal)                                                  \
	struct name {                                                                          \
		VECTOR_FIELDS(type);                                                           \
		struct table_index index;                                                      \
	};                                                                                     \
	UNUSED static inline struct table_slot *name##_probe(const struct name *table,         \
							     const type *key, uint32_t tag)    \
	{                                                                                      \
		struct table_slot *slot = table_index_first(&table->index, tag);               \
		while (slot->entry &&                                                          \
		       (slot->tag != tag || !equal(&table->items[slot->entry - 1], key)))      \
			slot = table_index_next(&table->index, slot);                          \
		return slot;                                                                   \
	}                                                                                      \
	UNUSED static inline type *name##_find(const struct name *table, const type *key)      \
	{                                                                                      \
		if (!table->index.size)                                                        \
			return NULL;                                                           \
		uint32_t entry = name##_probe(table, key, (uint32_t)(hash(key) >> 32))->entry; \
		return entry ? &table->items[entry - 1] : NULL;                                \
	}                                                                                      \
	UNUSED static inline uint32_t name##_intern(struct name *table, const type *item)      \
	{                                                                                      \
		if (unlikely(table->count * 3 >= table->index.size * 2))                       \
			table_index_grow(&table->index);                                       \
		uint32_t tag = (uint32_t)(hash(item) >> 32);                                   \
		struct table_slot *slot = name##_probe(table, item, tag);                      \
		if (!slot->entry) {                                                            \
			vector_push(table, *item);                                             \
			*slot = (struct table_slot){ tag, (uint32_t)table->count };            \
		}                                                                              \
		return slot->entry - 1;                                                        \
	}                                                                                      \
	UNUSED static inline type *name##_upsert(struct name *table, const type *item)         \
	{                                                                                      \
		uint32_t position = name##_intern(table, item);                                \
		return &table->items[position];                                                \
	}                                                                                      \
	UNUSED static inline void name##_fini(struct name *table)                              \
	{                                                                                      \
		table_index_fini(&table->index);                                               \
		vector_fini(table);                                                            \
	}                                                                                      \
	struct name

/** The commonest table: from one number to another. */
struct u64_pair {
	uint64_t key, value;
};

static inline uint64_t u64_pair_hash(const struct u64_pair *pair)
{
	return hash_u64(pair->key);
}

static inline bool u64_pair_equal(const struct u64_pair *a, const struct u64_pair *b)
{
	return a->key == b->key;
}

DEFINE_TABLE(u64_map, struct u64_pair, u64_pair_hash, u64_pair_equal);

/** The value of @key, which is added with the value 0 if it is new. */
static inline uint64_t *u64_map_at(struct u64_map *map, uint64_t key)
{
	return &u64_map_upsert(map, &(struct u64_pair){ .key = key })->value;
}

static inline uint64_t u64_map_get(const struct u64_map *map, uint64_t key, uint64_t otherwise)
{
	const struct u64_pair *pair = u64_map_find(map, &(struct u64_pair){ .key = key });

	return pair ? pair->value : otherwise;
}
