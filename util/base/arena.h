/** Memory for things that die together. A zeroed arena is ready; one thread at a time. */
#pragma once

#include "util/base/alloc.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t room;
	size_t block_size;
};

/** Zeroed memory, aligned to 8 bytes, that never moves and lasts until arena_fini(). */
RETURNS_MEMORY void *arena_alloc(struct arena *arena, size_t size);
RETURNS_MEMORY void *arena_copy(struct arena *arena, const void *bytes, size_t size);
/** Copies exactly @length bytes and adds a NUL. */
RETURNS_MEMORY char *arena_string(struct arena *arena, const char *text, size_t length);
RETURNS_MEMORY char *arena_strdup(struct arena *arena, const char *text);
RETURNS_MEMORY PRINTF_LIKE(2, 3) char *arena_printf(struct arena *arena, const char *format, ...);

/** Frees everything, and leaves the arena ready for use again. */
void arena_fini(struct arena *arena);
