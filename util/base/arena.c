#include "util/base/arena.h"

#include <stdarg.h>
#include <string.h>

#include "util/base/text.h"

enum {
	FIRST_BLOCK_SIZE = 1024,
	LARGEST_BLOCK_SIZE = 1 << 20
};

struct arena_block {
	struct arena_block *next;
	_Alignas(8) char bytes[];
};

static void add_block(struct arena *arena, size_t least_size)
{
	arena->block_size =
		min_u64(max_u64(arena->block_size * 2, FIRST_BLOCK_SIZE), LARGEST_BLOCK_SIZE);
	arena->room = max_u64(arena->block_size, least_size);

	struct arena_block *block = xcalloc(1, sizeof(*block) + arena->room);

	block->next = arena->blocks;
	arena->blocks = block;
	arena->next = block->bytes;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	if (size > PTRDIFF_MAX)
		alloc_fail();
	size = (size + 7) & ~(size_t)7;
	if (size > arena->room || !arena->next)
		add_block(arena, size);

	void *memory = arena->next;

	arena->next += size;
	arena->room -= size;
	return memory;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	void *copy = arena_alloc(arena, size);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(struct arena *arena, const char *text, size_t length)
{
	char *copy = arena_alloc(arena, length + 1);

	return length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_string(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	AUTO(text_fini) struct text text = { 0 };
	va_list args;

	va_start(args, format);
	text_vprintf(&text, format, args);
	va_end(args);
	return arena_string(arena, text.items, text.count);
}

void arena_fini(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
	*arena = (struct arena){ 0 };
}
