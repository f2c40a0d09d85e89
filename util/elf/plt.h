/** Names for the stubs through which a file calls into others, which have no symbols. */
#pragma once

#include "util/base/arena.h"
#include "util/elf/elf_file.h"
#include "util/elf/symtab.h"

/**
 * Adds a symbol for each stub in @runtime, with the name of its target. @symtab names the resolvers
 * of indirect functions, and @arena takes the names that have to be made up.
 */
void plt_read_stubs(const struct elf_file *runtime, struct symtab *symtab, struct arena *arena,
		    struct raw_symbols *stubs);

/** Adds `.plt`, the symbol for whatever in that section is no named stub. */
void plt_add_section_symbol(const struct elf_file *runtime, struct raw_symbols *symbols);
