/**
 * Split DWARF. The program keeps a skeleton of each unit, with its addresses and its line table;
 * the functions and inlined calls are in a .dwo file, or in a .dwp that packs all of those.
 */
#pragma once

#include "util/dwarf/die.h"
#include "util/locate/search.h"

struct split_dwarf;

/** For the DSO recorded at @path. Nothing is opened until a unit needs it. */
struct split_dwarf *split_dwarf_new(const struct symbol_options *options, const char *path,
				    struct dso_files *files);
void split_dwarf_free(struct split_dwarf *split);

/** If @skeleton is one, and its other half is found, opens that as debug_unit_open() does. */
bool split_dwarf_open(struct split_dwarf *split, struct debug_unit *skeleton,
		      struct debug_unit *half);

/** Whether any skeleton has been met. */
bool split_dwarf_was_sought(const struct split_dwarf *split);
