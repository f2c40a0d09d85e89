/**
 * .debug_aranges, which says where the code of a compilation unit is. To ask the unit itself, all
 * that comes before it must be inflated. But clang lists no unit here, and compilers may be mixed.
 */
#pragma once

#include "util/base/table.h"
#include "util/dwarf/debug_file.h"

struct aranges {
	const struct debug_file *debug;
	struct u64_map set_of_unit;  // from an offset in .debug_info to one in .debug_aranges
};

void aranges_init(struct aranges *aranges, const struct debug_file *debug);
void aranges_fini(struct aranges *aranges);

/**
 * Adds the ranges of a unit that are in the program, with @value. False, with none added, if the
 * unit is not listed, or its list is damaged.
 */
bool aranges_add_unit(const struct aranges *aranges, uint64_t unit_offset, uint32_t value,
		      struct range_vector *ranges);
