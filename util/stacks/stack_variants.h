/** One stack, split by where in its functions the calls were made and the samples fell. */
#pragma once

#include "util/stacks/distinct_stacks.h"

/** What can be shown of a frame. */
enum frame_field {
	FRAME_ADDRESS = 1 << 0,
	FRAME_SYMBOL = 1 << 1,
	FRAME_OFFSET = 1 << 2,
	FRAME_DSO = 1 << 3,
	FRAME_LINE = 1 << 4,
	FRAME_PLACE = FRAME_ADDRESS | FRAME_OFFSET | FRAME_LINE	 // those that tell variants apart
};

/** Where a site is. What was not asked for, or is not known, is zero. */
struct site_place {
	uint64_t address;  // in the DSO, as a report shows it
	uint64_t offset;   // from the start of the function
	bool has_offset;   // inlined and unnamed code has no start
	const char *file;
	uint32_t line;
};

struct site_place place_of_site(const struct routines *routines, uint32_t site, unsigned fields);

struct stack_variant {
	struct weight weight;
	uint32_t entry;	 // the first of the selection that has it
};

DEFINE_VECTOR(stack_variants, struct stack_variant);

/** Sets @variants to those of @stack that differ in @fields, the heaviest first. */
void stack_variants_find(const struct distinct_stacks *stacks, const struct distinct_stack *stack,
			 unsigned fields, struct stack_variants *variants);
