/** The slow path: DWARF expressions, as in PLTs, signal frames and realigned stacks. */
#pragma once

#include "util/unwind/frame_state.h"

/** False if it needs what @state lacks, or an operation that unwind tables have no use for. */
bool expression_evaluate(struct frame_state *state, const Dwarf_Op *ops, size_t count,
			 uint64_t *result);
