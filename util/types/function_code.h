/** The instructions of one function, in all its parts, and the jumps between them. */
#pragma once

#include "util/disasm/x86.h"
#include "util/elf/range_map.h"
#include "util/symbols/image_code.h"

#define NO_STEP UINT32_MAX

struct step {
	uint64_t address;
	struct decoded decoded;
	uint32_t target;      // of a direct jump within the function
	uint32_t first_jump;  // to here
	uint32_t next_jump;   // to the same target
	uint32_t loop_head;   // of the innermost loop that it is in; or 0
	bool follows;	      // the step before it can run on into it
};

struct function_code {
	VECTOR_FIELDS(struct step);
	uint32_t entry;
};

/**
 * Decodes @ranges, of which the first begins at the entry. An address plus @bias is an offset in
 * @image. A range is cut short at what is no instruction.
 */
void function_code_read(struct function_code *code, const struct x86_decoder *decoder,
			struct image *image, uint64_t bias, struct range_vector *ranges);

/** The first step at or after @address, or the count. */
uint32_t function_code_seek(const struct function_code *code, uint64_t address);

/** The step that begins at @address, or NO_STEP. */
uint32_t function_code_find(const struct function_code *code, uint64_t address);

/** Whether only a jump through a table, or an exception, leads to the step @at. */
static inline bool function_code_is_orphan(const struct function_code *code, uint32_t at)
{
	const struct step *step = &code->items[at];

	return !step->follows && step->first_jump == NO_STEP && at != code->entry &&
	       step->decoded.kind != INSTRUCTION_NOP;
}
