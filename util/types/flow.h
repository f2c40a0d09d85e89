/** What each instruction of a function touches, by all the paths that lead to it. */
#pragma once

#include "util/types/tracker.h"

/** Gives an access for each step. @function is NULL if the code has no DWARF. */
void flow_run(struct binary_types *binary, const struct function_code *code,
	      const struct die *function, struct data_accesses *accesses);

/**
 * What a sample at the step @at is charged to, if an interrupt took it. That comes once the slow
 * instruction is done, so the sample has the address of the next one to run.
 */
struct data_access flow_before(const struct function_code *code,
			       const struct data_accesses *accesses, uint32_t at);
