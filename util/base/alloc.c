#include "util/base/alloc.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void (*_Atomic last_wish)(void);

void alloc_before_failing(void (*wish)(void))
{
	last_wish = wish;
}

void alloc_fail(void)
{
	static pthread_mutex_t failing = PTHREAD_MUTEX_INITIALIZER;
	void (*wish)(void) = last_wish;

	pthread_mutex_lock(&failing);  // or a second thread could exit in the middle of the wish
	if (wish)
		wish();
	fputs("perfsift: out of memory\n", stderr);
	_exit(2);  // other threads may be running, so no exit handlers
}

static void *checked(void *memory)
{
	if (!memory)
		alloc_fail();
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ? count : 1, size ? size : 1));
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
