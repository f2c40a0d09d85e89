/** The index of a .dwp file, in its GNU form or that of DWARF 5 (section 7.3.5). */
#pragma once

#include "util/base/table.h"
#include "util/dwarf/dwarf_sections.h"

struct dwarf_package {
	struct u64_map rows;  // by the id of a unit, counting from 1
	uint32_t column_count;
	struct cursor columns, offsets, sizes;
};

/** Fills a zeroed @package; false if @file has no index. */
bool dwarf_package_read(struct dwarf_package *package, const struct elf_file *file);
void dwarf_package_fini(struct dwarf_package *package);

/** Narrows the package's sections, @bytes, to the parts of one unit; false if it is not there. */
bool dwarf_package_narrow(const struct dwarf_package *package, uint64_t id,
			  struct cursor bytes[DEBUG_SECTION_COUNT]);
