/**
 * Matching knows a renamed function by its code. Where the inputs say too little for that, a row
 * that appeared is still held against one of like cost that vanished, and not against nothing.
 */
#pragma once

#include "util/gate/gate_evidence.h"

/**
 * Moves the costs of such vanished rows, at [row * runs + run] of @periods, to their successors.
 * Each pair is added to @renames as "OLD → NEW", in @arena.
 */
void renames_fold(const struct evidence *evidence, uint64_t *periods, struct string_vector *renames,
		  struct arena *arena);
