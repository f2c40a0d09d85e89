/**
 * Kernel modules are objects that have not been linked: each section begins at 0, and their DWARF
 * is full of blanks. This does as much of the linker's work as symbols and lines need.
 */
#pragma once

#include "util/symbols/elf_file.h"

/** The address that is given to the start of a module's mapping. DWARF takes 0 for no code. */
#define MODULE_BASE UINT64_C(0x10000)

/**
 * Gives the sections of @file addresses, before anything else reads it. Code lies as the kernel
 * lays it out; what has no known place lies out of reach. False if that is so of all the code.
 */
bool relocatable_place_sections(struct elf_file *file);

/** Fills in the blanks that the table @relocations lists in @size bytes of a debug section. */
void relocatable_apply(const struct elf_file *file, const struct elf_section *relocations,
		       uint8_t *bytes, size_t size);
