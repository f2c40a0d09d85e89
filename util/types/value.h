/**
 * What is known of the number in a register: a base, plus an offset, plus some multiple of a
 * stride. A stride of 1 without a base says nothing, and a stride of 0 makes a constant.
 */
#pragma once

#include "util/types/data_type.h"

enum value_base {
	VALUE_NUMBER,
	VALUE_MIXED,	// made of several pointers, so that adding it to one leads to another
	VALUE_POINTER,	// to an object of the type
	VALUE_FRAME,	// on the stack
	VALUE_ADDRESS,	// in the binary
	VALUE_THREAD,	// the thread pointer
};

struct value {
	enum value_base base;
	uint32_t frame;	 // 0 counts from the CFA; others from where the code set the stack pointer
	uint16_t or_further;  // as in a spot
	const struct data_type *type;
	int64_t offset;
	uint64_t stride;
	uint64_t factor;  // values with the same one have the same multiple; 0 if it has no name
};

#define UNKNOWN_VALUE ((struct value){ .stride = 1 })

static inline struct value value_constant(int64_t number)
{
	return (struct value){ .offset = number };
}

/** @type may be NULL. */
static inline struct value value_pointer(const struct data_type *type, int64_t offset)
{
	return type ? (struct value){ VALUE_POINTER, .type = type, .offset = offset }
		    : UNKNOWN_VALUE;
}

static inline bool value_is_constant(struct value value)
{
	return value.base == VALUE_NUMBER && !value.stride;
}

static inline bool value_same_base(struct value a, struct value b)
{
	return a.base == b.base && a.frame == b.frame && a.or_further == b.or_further &&
	       data_type_same(a.type, b.type);
}

static inline bool value_equal(struct value a, struct value b)
{
	return value_same_base(a, b) && a.offset == b.offset && a.stride == b.stride &&
	       a.factor == b.factor;
}

struct value value_add(struct value a, struct value b);
struct value value_subtract(struct value a, struct value b);
struct value value_scale(struct value value, int64_t times);

/** What holds for both, which have the same base. */
struct value value_span(struct value a, struct value b);
