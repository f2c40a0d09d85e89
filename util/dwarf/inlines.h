/** The functions of one compilation unit, and the calls inlined into them, by address. */
#pragma once

#include "util/dwarf/debug_file.h"

/** A real function, or one inlined call. */
struct scope {
	Dwarf_Die die;
	uint32_t caller;  // the position of an earlier scope; RANGE_MAP_NONE for a real function
	uint32_t note;	  // 0 at first, and left to the user
};

struct inlines {
	VECTOR(struct scope) scopes;
	struct range_map map;
};

/** Fills a zeroed @inlines from @unit. */
void inlines_read(struct inlines *inlines, struct debug_unit *unit);
void inlines_fini(struct inlines *inlines);

/** The innermost scope at @address, or NULL. */
struct scope *inlines_find(const struct inlines *inlines, uint64_t address);

/** The scope that @scope was inlined into, or NULL. A chain of these is of bounded length. */
struct scope *inlines_caller(const struct inlines *inlines, const struct scope *scope);
