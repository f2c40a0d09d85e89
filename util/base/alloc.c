#include "util/base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	HUGE_PAGE_SIZE = 2 << 20
};

void alloc_fail(void)
{
	fputs("perfsift: out of memory\n", stderr);
	_exit(2);  // other threads may be running, so no exit handlers
}

static void *checked(void *memory)
{
	if (!memory)
		alloc_fail();
	return memory;
}

/** Large tables are probed at random, so with small pages most probes would also miss the TLB. */
static void *with_huge_pages(void *memory, size_t size)
{
	if (size >= HUGE_PAGE_SIZE) {
		size_t lead = (uintptr_t)memory % (size_t)getpagesize();

		madvise((char *)memory - lead, lead + size, MADV_HUGEPAGE);
	}
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return with_huge_pages(checked(calloc(count ? count : 1, size ? size : 1)), count * size);
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return with_huge_pages(checked(reallocarray(old, count ? count : 1, size ? size : 1)),
			       count * size);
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
