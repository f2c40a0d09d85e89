/**
 * The DWARF sections that lines and inlines need. Those that make up most of a large file are
 * streamed if they are compressed; the others are inflated whole.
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
	DEBUG_LOC,  // this and the next are read only by dwarf_sections_read_whole()
	DEBUG_LOCLISTS,
	DEBUG_SECTION_COUNT
};

struct dwarf_sections {
	struct cursor bytes[DEBUG_SECTION_COUNT];  // empty if missing, damaged or streamed
	void *inflated[DEBUG_SECTION_COUNT];
	struct section_stream *streams[DEBUG_SECTION_COUNT];  // of info, line and str only
};

/** Reads the sections of @file, inflating on @jobs threads. */
void dwarf_sections_read(struct dwarf_sections *sections, const struct elf_file *file,
			 unsigned jobs);

/** The same for those whose names end in @suffix, with the locations of variables and no streams.
 */
void dwarf_sections_read_whole(struct dwarf_sections *sections, const struct elf_file *file,
			       const char *suffix, unsigned jobs);
void dwarf_sections_fini(struct dwarf_sections *sections);

/** Up to @size bytes at @offset, which may be put in @buffer. Any thread may call. */
struct cursor dwarf_sections_part(const struct dwarf_sections *sections, enum dwarf_section section,
				  uint64_t offset, uint64_t size, struct text *buffer);

/** The same for a unit or a line program, which begins with its length. Empty if it is cut. */
struct cursor dwarf_sections_unit(const struct dwarf_sections *sections, enum dwarf_section section,
				  uint64_t offset, struct text *buffer);

/** The string at @offset, or NULL. Asking in rising order is fastest. Any thread may call. */
const char *dwarf_sections_string(const struct dwarf_sections *sections, enum dwarf_section section,
				  uint64_t offset);

/** About how many bytes they hold, beside the file. */
uint64_t dwarf_sections_memory(const struct dwarf_sections *sections);

/**
 * For a caller that does show libdw a real @file: inflates its .debug_frame where libelf holds it.
 * Returns memory to free after the file, or NULL.
 */
void *dwarf_sections_inflate_frames(const struct elf_file *file);

/** dwarf_begin_elf(), with a handle that runs out of memory as the rest of the program does. */
Dwarf *dwarf_sections_begin(Elf *elf);
