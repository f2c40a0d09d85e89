#include "util/base/alloc.h"

#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	LARGE_BLOCK_SIZE = 3 << 20  // likely to span a whole huge page
};

static void (*_Atomic out_of_memory_cleanup)(void);

void on_out_of_memory(void (*cleanup)(void))
{
	out_of_memory_cleanup = cleanup;
}

void alloc_fail(void)
{
	static pthread_mutex_t failing = PTHREAD_MUTEX_INITIALIZER;
	void (*cleanup)(void) = out_of_memory_cleanup;

	pthread_mutex_lock(&failing);  // or a second thread could exit in the middle of the cleanup
	if (cleanup)
		cleanup();
	fputs("perfsift: out of memory\n", stderr);
	_exit(2);  // other threads may be running, so no exit handlers
}

static void *checked(void *memory)
{
	if (!memory)
		alloc_fail();
	return memory;
}

/** Large blocks are tables that are visited at random, where huge pages spare faults and misses. */
static void *checked_block(void *memory, size_t size)
{
	checked(memory);
	if (size >= LARGE_BLOCK_SIZE) {
		// Advice for only a part would split the mapping, and realloc() could not move it.
		size_t before = (uintptr_t)memory % getpagesize();

		madvise((char *)memory - before, before + malloc_usable_size(memory),
			MADV_HUGEPAGE);
	}
	return memory;
}

void *xmalloc(size_t size)
{
	return checked_block(malloc(size ? size : 1), size);
}

void *xcalloc(size_t count, size_t size)
{
	return checked_block(calloc(count ? count : 1, size ? size : 1), count * size);
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked_block(reallocarray(old, count ? count : 1, size ? size : 1), count * size);
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *xasprintf(const char *format, ...)
{
	char *text;
	va_list args;

	va_start(args, format);
	int length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		alloc_fail();
	return text;
}

void alloc_close_at(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}
