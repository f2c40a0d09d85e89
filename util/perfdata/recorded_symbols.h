/** The symbols that simpleperf and hiperf put in a recording: those of each file that were hit. */
#pragma once

#include "util/base/arena.h"
#include "util/base/cursor.h"
#include "util/base/table.h"
#include "util/records/record.h"

#define RECORDED_KERNEL "[kernel.kallsyms]"

struct recorded_symbol {
	uint64_t start;
	uint32_t size;	// 0 if it is not known
	const char *name;
};

struct recorded_table {
	const char *path;
	// The code at this offset in the file has this address among the symbols.
	uint64_t code_offset, code_address;
	bool lacks_code_offset;	 // until recorded_symbols_place() finds it
	size_t first, count;	 // its part of all the symbols
};

/** A zeroed one is empty. */
struct recorded_symbols {
	VECTOR(struct recorded_table) tables;
	VECTOR(struct recorded_symbol) symbols;
	struct u64_map table_of_path;  // by its hash
};

/** Whether the feature section of this number holds symbols. */
bool recorded_symbols_are_in(uint64_t feature);

/** Adds the tables of such a section. Those before any damage are kept, and @bytes is overrun. */
void recorded_symbols_decode(struct recorded_symbols *all, uint64_t feature, struct cursor *bytes,
			     struct arena *arena);

/** The oldest tables count from the start of a file's first executable mapping, as @record may be.
 */
void recorded_symbols_place(struct recorded_symbols *all, const struct sideband *record);

/** The table for @path, or NULL. */
const struct recorded_table *recorded_symbols_find(const struct recorded_symbols *all,
						   const char *path);

void recorded_symbols_fini(struct recorded_symbols *all);
