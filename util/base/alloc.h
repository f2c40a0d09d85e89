/**
 * Allocation that cannot fail, and scope guards.
 *
 * No caller could do anything useful without memory, so running out of it prints one line and ends
 * the process with status 2. This is the only place outside cmd/ that prints or exits.
 */
#pragma once

#include <stdlib.h>

#include "util/base/macros.h"

#define RETURNS_MEMORY __attribute__((returns_nonnull, warn_unused_result))

_Noreturn void alloc_fail(void);

/** Has alloc_fail() call @cleanup first, on whichever thread it fails. @cleanup must not allocate.
 */
void on_out_of_memory(void (*cleanup)(void));

RETURNS_MEMORY void *xmalloc(size_t size);
RETURNS_MEMORY void *xcalloc(size_t count, size_t size);
RETURNS_MEMORY void *xreallocarray(void *old, size_t count, size_t size);
RETURNS_MEMORY char *xstrdup(const char *text);
RETURNS_MEMORY char *xstrndup(const char *text, size_t length);
RETURNS_MEMORY PRINTF_LIKE(1, 2) char *xasprintf(const char *format, ...);

static inline void alloc_free_at(void *pointer_address)
{
	free(*(void **)pointer_address);
}

void alloc_close_at(const int *fd);

#define AUTO_FREE AUTO(alloc_free_at)
#define AUTO_CLOSE AUTO(alloc_close_at)
