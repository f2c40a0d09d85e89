/**
 * Finds in one binary's DWARF what types are worked out from: the function at an address, the
 * variable at one, and the definition of a type that a unit only declares. A unit is read when it
 * is first needed, and all are only if it lacks the answer. For one thread at a time.
 */
#pragma once

#include "util/base/arena.h"
#include "util/dwarf/split_dwarf.h"

struct debug_index;

/** @shared and @split may be NULL. The arguments must outlive the result. */
struct debug_index *debug_index_new(const struct elf_file *debug, const struct elf_file *shared,
				    struct split_dwarf *split, unsigned jobs);
void debug_index_free(struct debug_index *index);

/** A number for the DIE at @place, which no other has. */
static inline uint64_t debug_place_key(struct debug_place place)
{
	return hash_pair((uintptr_t)place.debug, place.offset);
}

/** These DIEs last as long as the index. */
bool debug_index_read(struct debug_index *index, struct debug_place place, struct die *die);
bool debug_index_function(struct debug_index *index, uint64_t address, struct die *die);

/** Whether the unit of @die describes any variable or type, and not only lines. */
bool debug_index_has_types(struct debug_index *index, const struct die *die);

/** Moves @die on through its origins and specifications, to the first that has the attribute. */
bool debug_index_follow(struct debug_index *index, struct die *die, unsigned name);

/** The namespace or type that a namespace or type is declared in. */
bool debug_index_scope(struct debug_index *index, const struct die *die, struct die *scope);

/** False also if units define the name in different ways. */
bool debug_index_define(struct debug_index *index, const struct die *declaration, struct die *die);

/** Reads the units that have not been read; false if there were none. */
bool debug_index_complete(struct debug_index *index);

/**
 * Of the units that have been read: the variable that begins last at or before @address, which for
 * thread-local ones counts from their start.
 */
bool debug_index_variable(struct debug_index *index, uint64_t address, bool is_thread_local,
			  struct die *die, uint64_t *start);
