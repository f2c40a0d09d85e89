/** A table of symbols in the form that the disk cache holds, which is used where it lies. */
#pragma once

#include "util/base/cursor.h"
#include "util/elf/range_map.h"
#include "util/elf/symtab.h"

struct packed_symbols {
	const struct packed_symbol *items;
	const uint16_t *traits;
	size_t count;
	struct cursor strings, file;
};

/** Appends a multiple of 8 bytes. Names that lie in @file, which may be empty, are not copied. */
void packed_symbols_write(const struct raw_symbols *symbols, const struct range_map *map,
			  struct cursor file, struct text *bytes);

/**
 * Takes a table from @bytes, which are aligned to 8 and are borrowed, also by @map. False if it is
 * not whole. No bytes can make a look-up unsafe, but @map may give a position past the last.
 */
bool packed_symbols_read(struct cursor *bytes, struct cursor file, struct packed_symbols *symbols,
			 struct range_map *map);

struct raw_symbol packed_symbols_get(const struct packed_symbols *symbols, size_t position);
