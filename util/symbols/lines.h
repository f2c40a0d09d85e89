/**
 * Source lines and inlined calls by ELF address. Only the compilation units that are hit are read.
 * For one thread at a time.
 */
#pragma once

#include "util/symbols/elf_file.h"
#include "util/symbols/symbolizer.h"

struct lines;

/** @file must outlive the result, which finds nothing if the DWARF cannot be read. */
struct lines *lines_new(const struct elf_file *file, bool demangles);
void lines_free(struct lines *lines);

/** As image_lines(). The strings last until lines_free(). */
size_t lines_find(struct lines *lines, uint64_t address,
		  struct source_line found[MAX_INLINE_DEPTH]);
