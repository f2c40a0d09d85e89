/**
 * Gives each distinct run of bytes a small number, counting from 0 in order of first appearance.
 * The copies never move, are aligned to 8 bytes and end in a NUL, so they serve both as C strings
 * and as tuples of numbers. A zeroed interner is empty.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/table.h"

struct interned {
	const void *bytes;
	size_t size;
};

static inline uint64_t interned_hash(const struct interned *item)
{
	return hash_bytes(item->bytes, item->size);
}

static inline bool interned_equal(const struct interned *a, const struct interned *b)
{
	return a->size == b->size && (!a->size || !memcmp(a->bytes, b->bytes, a->size));
}

DEFINE_TABLE(interned_table, struct interned, interned_hash, interned_equal);

struct interner {
	struct interned_table table;
	struct arena arena;
};

uint32_t interner_add(struct interner *interner, const void *bytes, size_t size);
uint32_t interner_add_string(struct interner *interner, const char *text);
bool interner_has_string(const struct interner *interner, const char *text);

/** The interner's own copy of @text. Equal strings get the same pointer, and NULL stays NULL. */
const char *interner_keep(struct interner *interner, const char *text);

void interner_fini(struct interner *interner);

static inline const void *interner_get(const struct interner *interner, uint32_t number)
{
	return interner->table.items[number].bytes;
}

static inline size_t interner_count(const struct interner *interner)
{
	return interner->table.count;
}

/** Whether it has @string, as it is or without the blanks at its ends. A cut name can end in one.
 */
bool interner_has_trimmed(const struct interner *interner, const char *string);
