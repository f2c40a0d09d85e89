/**
 * The DWARF sections that lines and inlines need, and libdw handles on them.
 *
 * libdw is not shown the real file. It would inflate every section, slowly; it knows neither zstd
 * nor DWARF packages; and it would open the paths that it finds there, which may name a FIFO.
 */
#pragma once

#include <elfutils/libdw.h>

#include "util/base/cursor.h"
#include "util/elf/elf_file.h"

enum dwarf_section {
	DEBUG_INFO,
	DEBUG_LINE,
	DEBUG_ABBREV,
	DEBUG_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_LINE_STR,
	DEBUG_ADDR,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_ARANGES,
	DEBUG_SECTION_COUNT
};

struct dwarf_sections {
	struct cursor bytes[DEBUG_SECTION_COUNT];  // empty if missing or damaged
	void *inflated[DEBUG_SECTION_COUNT];
};

/** Reads the sections of @file whose names end in @suffix, inflating on @jobs threads. */
void dwarf_sections_read(struct dwarf_sections *sections, const struct elf_file *file,
			 const char *suffix, unsigned jobs);
void dwarf_sections_fini(struct dwarf_sections *sections);

/**
 * For a caller that does show libdw a real @file: inflates its .debug_frame where libelf holds it.
 * Returns memory to free after the file, or NULL.
 */
void *dwarf_sections_inflate_frames(const struct elf_file *file);

/** dwarf_begin_elf(), with a handle that runs out of memory as the rest of the program does. */
Dwarf *dwarf_sections_begin(Elf *elf);

struct dwarf_view {
	Dwarf *dwarf;  // NULL if libdw refused
	Elf *elf;
	struct view_image *image;
};

/** Shows libdw @bytes, which are not copied, as an ELF file in memory. */
void dwarf_view_init(struct dwarf_view *view, const struct cursor bytes[DEBUG_SECTION_COUNT]);
void dwarf_view_fini(struct dwarf_view *view);

/** Whether @string, in the .debug_info of the view that has @unit, ends there. */
bool dwarf_view_ends_string(Dwarf_CU *unit, const char *string);
