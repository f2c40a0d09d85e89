/** The DWARF of one ELF file, and where its units lie. For one thread at a time. */
#pragma once

#include "util/dwarf/dwarf_sections.h"
#include "util/elf/range_map.h"

struct debug_file {
	struct dwarf_sections sections;
	uint64_t code_start, code_end;
	struct debug_file *shared;  // that dwz moved a part of the DWARF to; or NULL
	bool is_split;
	uint64_t split_base;  // the address that the ranges of a split unit count from

	// The units that have been passed, with an offset more for the end of the last.
	struct u64_vector unit_offsets;
	bool has_all_units;
};

/** Readies what lines and inlines need, on @jobs threads. @file must outlive @debug. */
void debug_file_init(struct debug_file *debug, const struct elf_file *file, unsigned jobs);

/** Readies all that describes types and variables, for reading in any order. */
void debug_file_init_whole(struct debug_file *debug, const struct elf_file *file, unsigned jobs);

/** @debug may be zeroed. */
void debug_file_fini(struct debug_file *debug);

/**
 * Whether what begins at @address is in the program. Linkers keep the DWARF of code that they
 * remove, and move it to 0, 1 or -1, from where it can overlap real code.
 */
static inline bool debug_file_has_code_at(const struct debug_file *debug, uint64_t address)
{
	return address >= debug->code_start && address < debug->code_end;
}

/** Finds the unit that holds the byte at @offset of .debug_info, and reads no further for it. */
bool debug_file_find_unit(struct debug_file *debug, uint64_t offset, uint64_t *start,
			  uint64_t *end);
