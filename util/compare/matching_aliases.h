/** Names that stand for one thing on different sides. Names are interned, and known by address. */
#pragma once

#include "util/base/table.h"

/** A bit for each side, so the greater of two disjoint sets has the newest. */
typedef uint64_t side_set;

enum {
	LAST_SIDE = 63	// of a side_set: any later ones count as this
};

static inline side_set side_bit(uint32_t side)
{
	return (side_set)1 << (side < LAST_SIDE ? side : LAST_SIDE);
}

struct alias {
	const char *name;
	side_set sides;	   // with those of the names that have joined it
	uint32_t same_as;  // a newer alias's position plus 1, or 0
};

static inline uint64_t alias_hash(const struct alias *alias)
{
	return hash_u64((uintptr_t)alias->name);
}

static inline bool alias_equal(const struct alias *a, const struct alias *b)
{
	return a->name == b->name;
}

DEFINE_TABLE(aliases, struct alias, alias_hash, alias_equal);

/** Notes that @name occurs on @sides, and returns its position. Do this before any joining. */
uint32_t aliases_add(struct aliases *aliases, const char *name, side_set sides);

/** The newest of the names that @name has been joined with; NULL if it was never added. */
struct alias *aliases_newest(const struct aliases *aliases, const char *name);

/** The name to show for @name, which need not have been added. */
const char *aliases_resolve(const struct aliases *aliases, const char *name);

/** Makes two names one, unless one side has both: then they are two things. */
bool aliases_join(struct aliases *aliases, const char *a, const char *b);

/**
 * Joins the names that have the same item in @keys, but for those that are on @all sides already.
 * Where a side has two that are left, there is no telling which is which, and none are joined.
 */
void aliases_join_by_key(struct aliases *aliases, const char *const *keys, side_set all);
