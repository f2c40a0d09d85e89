/**
 * Reading past the end of a mapped file raises SIGBUS, and a file may be cut short at any time, as
 * when `cp` overwrites a binary. With this guard, what is gone reads as zeros, and so as damage.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

/** Handles SIGBUS from now on. */
void shrink_guard_init(void);

/** For a handler that takes its place: mends the fault of @info, unless it is another kind. */
bool shrink_guard_mend(const siginfo_t *info);

/** Whether zeros have been read in place of a file. */
bool shrink_guard_was_needed(void);
