/** Stopping a library's function that input can keep busy for ever. Any thread may call. */
#pragma once

#include <stdbool.h>

/**
 * Calls @run, and abandons it once it has used @limit_ms of CPU time, which must be under a second.
 * As it can be left at any point, it must neither allocate nor lock. False unless it returned.
 */
bool cpu_limit_run(unsigned limit_ms, void (*run)(void *context), void *context);
