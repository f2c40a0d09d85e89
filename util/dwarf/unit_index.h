/**
 * Which compilation unit has the code at an address. Those that .debug_aranges lists are known at
 * once. The others have to be asked, which means passing over the whole of .debug_info.
 */
#pragma once

#include "util/dwarf/aranges.h"

#define NO_UNIT UINT64_MAX

struct unit_ranges {
	struct u64_vector offsets;  // rising
	struct range_vector ranges;
	struct range_map map;  // made of @ranges, once it has them all
};

struct unit_index {
	struct debug_file *debug;
	struct u64_map is_listed;  // by offset
	struct unit_ranges listed, unlisted;
	uint64_t asked_end;  // the units before it are in @unlisted, if they belong there
	bool is_complete;
};

void unit_index_init(struct unit_index *index, struct debug_file *debug);

/** @index may be zeroed. */
void unit_index_fini(struct unit_index *index);

/** These return the offset of a unit, or NO_UNIT. */
uint64_t unit_index_find_listed(const struct unit_index *index, uint64_t address);
uint64_t unit_index_find_unlisted(struct unit_index *index, uint64_t address);

/** For a caller that is about to inflate up to @offset anyway: learns of the units on the way. */
void unit_index_advance(struct unit_index *index, uint64_t offset);
