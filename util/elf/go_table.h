/**
 * The table that Go's runtime keeps for its own tracebacks, and that stripping therefore leaves:
 * the names, lines, inlined calls and frames of every Go function. Any thread may use it.
 */
#pragma once

#include "util/elf/elf_file.h"
#include "util/elf/symbol.h"

struct go_table;

/** Whether Go's linker has left its marks on @file. */
bool go_table_is_expected(const struct elf_file *file);

/** NULL unless @file, which must outlive the result, has a table of a known version. */
struct go_table *go_table_new(const struct elf_file *file);
void go_table_free(struct go_table *table);

/** Whether the table has a layout that is not known, so that its inlined calls are left out. */
bool go_table_drops_inlines(const struct go_table *table);

/** As image_symbol(), by ELF address. A NULL table has no symbols. */
bool go_table_symbol(const struct go_table *table, uint64_t address, struct symbol *symbol);

/** How far the stack pointer has moved since the function's entry; negative if unknown. */
int32_t go_table_frame_size(const struct go_table *table, uint64_t address);

/** As image_lines(), by ELF address. */
size_t go_table_lines(const struct go_table *table, uint64_t address,
		      struct source_line lines[MAX_INLINE_DEPTH]);
