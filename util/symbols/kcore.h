/** The kernel's memory, from /proc/kcore or from perf's copy of the code in it. */
#pragma once

#include "util/symbols/image_code.h"

/** Reads up to @size bytes at @address into @arena. The error gives the cause, without the path. */
MUST_CHECK struct error *kcore_read(const char *path, uint64_t address, uint64_t size,
				    struct arena *arena, struct code *code);
