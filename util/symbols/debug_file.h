/** The DWARF of one ELF file, opened with libdw. For one thread at a time. */
#pragma once

#include <elfutils/libdw.h>

#include "util/symbols/elf_file.h"
#include "util/symbols/range_map.h"

struct debug_file {
	const struct elf_file *file;
	Dwarf *dwarf;  // NULL if there is none that can be read
	uint64_t code_start, code_end;
	VECTOR(void *) inflated;
};

/** Readies what lines and inlines need. Do it once for a @file, which must outlive @debug. */
void debug_file_init(struct debug_file *debug, const struct elf_file *file);
void debug_file_fini(struct debug_file *debug);

/**
 * Whether what begins at @address is in the program. Linkers keep the DWARF of code that they
 * remove, and move it to 0, 1 or -1, from where it can overlap real code.
 */
static inline bool debug_file_has_code_at(const struct debug_file *debug, uint64_t address)
{
	return address >= debug->code_start && address < debug->code_end;
}

/** Adds the ranges of @die that are in the program, with @value. False if there are none. */
bool debug_file_add_ranges(const struct debug_file *debug, Dwarf_Die *die, uint32_t value,
			   struct range_vector *ranges);

/** The attribute of @die called @name as a number, or @otherwise. */
uint64_t die_number(Dwarf_Die *die, unsigned name, uint64_t otherwise);
