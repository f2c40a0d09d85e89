/** The choice among the @count names that one address has. */
#pragma once

#include "util/elf/symtab.h"

/** The name to show: the public one, and among equals the one that perf would choose. */
const struct raw_symbol *symbol_aliases_choose(const struct raw_symbol *aliases, size_t count,
					       bool demangles);

/**
 * Whether they are different functions that were folded into one, as their code was the same.
 * No file records that, so it is judged by how unlike the names are, and by who linked them.
 */
bool symbol_aliases_are_folded(const struct raw_symbol *aliases, size_t count,
			       const struct raw_symbol *chosen, bool linker_folds);
