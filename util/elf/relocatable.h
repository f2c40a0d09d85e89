/**
 * Kernel modules are objects that have not been linked: each section begins at 0, and their DWARF
 * is full of blanks. This does as much of the linker's work as symbols and lines need.
 */
#pragma once

#include "util/base/cursor.h"
#include "util/elf/elf_file.h"

/** The address that is given to the start of a module's mapping. DWARF takes 0 for no code. */
#define MODULE_BASE UINT64_C(0x10000)

/**
 * Gives the sections of @file addresses, before anything else reads it. Code lies as the kernel
 * lays it out; what has no known place lies out of reach.
 */
void relocatable_place_sections(struct elf_file *file);

/** Whether @file is an object, and some of its code has a known place. */
bool relocatable_has_code(const struct elf_file *file);

/**
 * Fills in the blanks in @bytes, the contents of @section. *@owned is their memory
 * if that is from malloc(); if it is NULL, it gets a copy, to which @bytes then points.
 */
void relocatable_fill(const struct elf_file *file, const struct elf_section *section,
		      struct cursor *bytes, void **owned);
