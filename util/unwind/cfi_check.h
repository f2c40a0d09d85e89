/**
 * libdw makes room for every register up to the highest that a table names, and copies all that for
 * each state that it is told to remember. Five damaged bytes can make each look-up fill 2 GB.
 */
#pragma once

#include "util/symbols/elf_file.h"

/** False if @file's section @name, .eh_frame or an inflated .debug_frame, asks for such room. */
bool cfi_check_is_modest(const struct elf_file *file, const char *name);
