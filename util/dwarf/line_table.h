/**
 * The source position of each address in one compilation unit.
 *
 * The line program is run here, because libdw sorts the rows of all its sequences together. Those
 * of code that the linker removed then lie among the real ones, and cannot be told from them.
 */
#pragma once

#include "util/dwarf/address_filter.h"
#include "util/dwarf/debug_file.h"
#include "util/dwarf/line_files.h"

struct position {
	uint32_t file;	// an index into the table's files
	uint32_t line, discriminator;
};

struct line_table {
	VECTOR(struct position) rows;
	struct range_map map;
	struct line_files files;
};

/** Fills a zeroed @table with as much as is sound of the program in @bytes, which it borrows. */
void line_table_read(struct line_table *table, const struct debug_file *debug, struct cursor bytes,
		     const char *unit_folder, struct address_filter filter);
void line_table_fini(struct line_table *table);

/** NULL if no row covers @address. */
const struct position *line_table_find(const struct line_table *table, uint64_t address);
