/**
 * libdw makes room for every register up to the highest that a table names, and copies all that for
 * each state that it is told to remember. Five damaged bytes can make each look-up fill 2 GB.
 */
#pragma once

#include <elfutils/libdw.h>

#include "util/elf/elf_file.h"

/** @file's .eh_frame, for dwarf_cfi_end(). NULL if it has none, or one that asks for such room. */
Dwarf_CFI *cfi_check_open_eh_frame(const struct elf_file *file);

/** False if @file's inflated .debug_frame asks for such room. */
bool cfi_check_debug_frame(const struct elf_file *file);
