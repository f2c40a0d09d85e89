/** The sections of a file that has lost their headers, as far as its segments imply them. */
#pragma once

#include "util/elf/elf_file.h"

/** Adds a section for each loaded segment, and the dynamic symbols with their strings. */
void implied_sections_add(struct elf_file *file);

/** The one of those that holds @address, or NULL. */
const struct elf_section *implied_section_at(const struct elf_file *file, uint64_t address);
