/** The functions of one compilation unit, and the calls inlined into them, by address. */
#pragma once

#include "util/dwarf/address_filter.h"
#include "util/dwarf/die.h"

/** A real function, or one inlined call. */
struct scope {
	const uint8_t *die;
	uint32_t caller;  // the position of an earlier scope; RANGE_MAP_NONE for a real function
	uint32_t note;	  // 0 at first, and left to the user
};

struct inlines {
	struct debug_unit *unit;
	struct address_filter filter;
	VECTOR(struct scope) scopes;
	// Of the functions at the top of the unit or in namespaces; and of all, once one is missed.
	struct range_map maps[2];
	size_t map_count;
};

/** Readies a zeroed @inlines for the addresses of @filter. */
void inlines_init(struct inlines *inlines, struct debug_unit *unit, struct address_filter filter);
void inlines_fini(struct inlines *inlines);

/** The position of the innermost scope at @address, or RANGE_MAP_NONE. Scopes may move. */
uint32_t inlines_find(struct inlines *inlines, uint64_t address);
