/** The line records of a jitdump, with the quirks of the runtimes that write them. */
#pragma once

#include "util/machine/jitdump.h"

/** V8 and LLVM add to each address the size of the ELF header that perf inject once wrote. */
enum {
	JIT_LINE_BIAS = 64
};

/** Adds the rows of a line record, from its count on, to @dump, and gives them to @function. */
void jitdump_lines_parse(struct jitdump *dump, struct cursor rows, struct jit_function *function);

/** Whether all the rows of @dump lie as they do with the bias. LLVM has no mark that says so. */
bool jitdump_lines_look_biased(const struct jitdump *dump);
