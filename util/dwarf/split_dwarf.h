/**
 * Split DWARF. The program keeps a skeleton of each unit, with its addresses and its line table;
 * the functions and inlined calls are in a .dwo file, or in a .dwp that packs all of those.
 */
#pragma once

#include "util/dwarf/debug_file.h"
#include "util/locate/search.h"

struct split_dwarf;

/** For the DSO recorded at @path. Nothing is opened until a unit needs it. */
struct split_dwarf *split_dwarf_new(const struct symbol_options *options, const char *path,
				    struct dso_files *files);
void split_dwarf_free(struct split_dwarf *split);

/** If @unit is a skeleton whose other half is found, makes it that half, until split_dwarf_free().
 */
void split_dwarf_complete(struct split_dwarf *split, struct debug_unit *unit);
