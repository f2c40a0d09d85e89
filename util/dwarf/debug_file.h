/** The DWARF of one ELF file, opened with libdw. For one thread at a time. */
#pragma once

#include "util/dwarf/dwarf_sections.h"
#include "util/elf/range_map.h"

struct debug_file {
	const struct elf_file *file;
	struct dwarf_sections sections;
	struct dwarf_view view;
	uint64_t code_start, code_end;
};

/** Readies what lines and inlines need, on @jobs threads. @file must outlive @debug. */
void debug_file_init(struct debug_file *debug, const struct elf_file *file, unsigned jobs);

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

/** The DIEs of one compilation unit, which may lie in another file than @debug. */
struct debug_unit {
	const struct debug_file *debug;
	Dwarf_Die die;

	// For a split unit: the address that its lists of ranges count from, and their section.
	uint64_t split_base;
	struct cursor split_rnglists;
};

/** Adds the ranges of @die that are in the program, with @value. False if there are none. */
bool debug_unit_add_ranges(const struct debug_unit *unit, Dwarf_Die *die, uint32_t value,
			   struct range_vector *ranges);

/** The attribute of @die called @name as a number, or @otherwise. */
uint64_t die_number(Dwarf_Die *die, unsigned name, uint64_t otherwise);

/** Moves from @die to its abstract origin or its specification; false if it has neither. */
bool die_follow(Dwarf_Die *die);

/** As dwarf_attr_integrate(), which cannot follow a reference into a .debug_sup file. */
Dwarf_Attribute *die_attribute(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute);

/** The attribute as a string, or NULL. Follows abstract origins and specifications. */
const char *die_string(Dwarf_Die *die, unsigned name);
