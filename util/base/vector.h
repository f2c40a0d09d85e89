/**
 * The tree's one growable array. A zeroed vector is empty, and growing it moves its items.
 * The macros take a pointer to the vector and evaluate it more than once.
 */
#pragma once

#include <string.h>

#include "util/base/alloc.h"

#define VECTOR_FIELDS(type) \
	type *items;        \
	size_t count, capacity

/** An unnamed vector type, for a member or a local variable. */
#define VECTOR(type)                 \
	struct {                     \
		VECTOR_FIELDS(type); \
	}

/** A named vector type, which functions can take. */
#define DEFINE_VECTOR(name, type)    \
	struct name {                \
		VECTOR_FIELDS(type); \
	}

#define vector_item_size(v) sizeof(__typeof__(*(v)->items))

/** Makes room for @wanted items in all. */
#define vector_reserve(v, wanted)                                                        \
	(unlikely((size_t)(wanted) > (v)->capacity)                                      \
		 ? (void)((v)->items = vector_grow((v)->items, &(v)->capacity, (wanted), \
						   vector_item_size(v)))                 \
		 : (void)0)

/** Appends a value, which may be a compound literal or an item of the same vector. */
#define vector_push(v, ...)                                      \
	do {                                                     \
		__typeof__(*(v)->items) pushed_ = (__VA_ARGS__); \
		vector_reserve(v, (v)->count + 1);               \
		(v)->items[(v)->count++] = pushed_;              \
	} while (0)

/** Appends @added items, which must lie outside the vector. */
#define vector_extend(v, source, added)                                                          \
	do {                                                                                     \
		size_t added_ = (added);                                                         \
		vector_reserve(v, (v)->count + added_);                                          \
		if (added_)                                                                      \
			memcpy((v)->items + (v)->count, (source), added_ * vector_item_size(v)); \
		(v)->count += added_;                                                            \
	} while (0)

/** Sets the number of items; new ones are zeroed. */
#define vector_resize(v, wanted)                                              \
	do {                                                                  \
		size_t wanted_ = (wanted);                                    \
		vector_reserve(v, wanted_);                                   \
		if (wanted_ > (v)->count)                                     \
			memset((v)->items + (v)->count, 0,                    \
			       (wanted_ - (v)->count) * vector_item_size(v)); \
		(v)->count = wanted_;                                         \
	} while (0)

#define vector_last(v) ((v)->items[(v)->count - 1])
#define vector_pop(v) ((v)->items[--(v)->count])

/** Loops with @item pointing at each item in turn. The body must not grow the vector. */
#define vector_each(item, v)                                                                      \
	for (__typeof__(*(v)->items) *item = (v)->items; item && item != (v)->items + (v)->count; \
	     item++)

/** Sorts with a qsort_r() comparator, which is handed @context. */
#define vector_sort(v, compare, context)                                                \
	((v)->count > 1 ? qsort_r((v)->items, (v)->count, vector_item_size(v), compare, \
				  (void *)(context))                                    \
			: (void)0)

#define vector_fini(v) (free((v)->items), (void)memset((v), 0, sizeof(*(v))))

/** Frees a local vector when it leaves scope: its first member is the pointer to its items. */
#define AUTO_VECTOR AUTO_FREE

DEFINE_VECTOR(u32_vector, uint32_t);
DEFINE_VECTOR(u64_vector, uint64_t);
DEFINE_VECTOR(string_vector, const char *);

RETURNS_MEMORY void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);
