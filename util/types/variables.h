/** Where the variables of one function, and of those inlined in it, are as its code runs. */
#pragma once

#include "util/types/data_type.h"

enum {
	REGISTER_SP = 7,
	GENERAL_REGISTERS = 16,
	REGISTER_CFA = GENERAL_REGISTERS,  // stands for the canonical frame address
};

/** A variable, or one piece of it, over one range of the code. */
struct variable {
	uint64_t start, end;
	struct debug_place die;
	uint8_t base;	    // a register
	bool is_in_memory;  // at the base plus the offset; or else that sum is its value
	int64_t offset;
	uint64_t piece_offset, piece_size;  // the size is 0 for the whole
};

DEFINE_VECTOR(variables, struct variable);

void variables_read(const struct die *function, struct variables *variables);
