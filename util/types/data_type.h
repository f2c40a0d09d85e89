/** The layouts of a binary's types, read from DWARF as they are met. For one thread at a time. */
#pragma once

#include "util/base/interner.h"
#include "util/types/debug_index.h"

enum {
	POINTER_SIZE = 8,
	MAX_TYPE_DEPTH = 64,  // of members within members
};

enum type_kind {
	TYPE_SCALAR,
	TYPE_POINTER,  // or a reference
	TYPE_ARRAY,
	TYPE_RECORD,  // a structure, a class or a union
};

struct member {
	const char *name;	// NULL for a base class, or an anonymous structure or union
	const char *type_name;	// as it was declared, with its typedef
	const struct data_type *type;
	uint64_t offset;
	uint64_t size;	// of a bit field, the bytes that it has bits in
	bool is_bit_field;
};

struct data_type {
	enum type_kind kind;
	const char *name;  // interned
	uint64_t size;	   // 0 for an array without a bound
	unsigned depth;
	bool is_anonymous;
	const struct data_type *element;
	struct debug_place target;  // of a pointer
	size_t member_count;
	const struct member *members;  // by offset
};

/** Set the index, and leave the rest zero. */
struct data_types {
	struct debug_index *index;
	struct u64_map positions;  // by debug_place_key()
	VECTOR(const struct data_type *) all;
	struct interner names;
	struct arena arena;
};

void data_types_fini(struct data_types *types);

// These give NULL for void, and for a type whose definition is missing or damaged.

/** The type of a variable, or what a function returns. */
const struct data_type *data_type_of(struct data_types *types, struct die die);
const struct data_type *data_type_target(struct data_types *types, const struct data_type *pointer);

/** Each unit has its own copy of a type. */
static inline bool data_type_same(const struct data_type *a, const struct data_type *b)
{
	return a == b || (a && b && a->name == b->name && a->size == b->size &&
			  a->member_count == b->member_count);
}
