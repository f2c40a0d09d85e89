/**
 * The files that the header of a line program lists. libdw gives them only after it has run the
 * whole program, and sorted its rows.
 */
#pragma once

#include "util/dwarf/dwarf_sections.h"

/** The strings lie in the debug sections. Either may be NULL. */
struct line_file {
	const char *folder, *name;
	const uint8_t *md5;  // of its text, which only some compilers give; or NULL
};

DEFINE_VECTOR(line_files, struct line_file);

struct line_header {
	struct cursor lists;  // of folders, and then of files
	uint16_t version;
	bool is_64_bit;
	const char *unit_folder;  // or NULL
};

/** Fills an empty @files, by the numbers that DWARF gives them. It stays empty if any is damaged.
 */
void line_files_read(struct line_files *files, struct line_header header,
		     const struct dwarf_sections *sections);
