#include "util/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "util/base/alloc.h"
#include "util/base/text.h"

static char *compose(const char *cause, const char *format, va_list args)
{
	struct text message = { 0 };

	text_vprintf(&message, format, args);
	if (cause)
		text_printf(&message, ": %s", cause);
	return text_release(&message);
}

struct error *error_new(const char *format, ...)
{
	struct error *error = xmalloc(sizeof(*error));
	va_list args;

	va_start(args, format);
	*error = (struct error){ ERROR_REQUEST, compose(NULL, format, args) };
	va_end(args);
	return error;
}

struct error *error_from_errno(const char *format, ...)
{
	char buffer[128];
	const char *cause = strerror_r(errno, buffer, sizeof(buffer));
	struct error *error = xmalloc(sizeof(*error));
	va_list args;

	va_start(args, format);
	*error = (struct error){ ERROR_SYSTEM, compose(cause, format, args) };
	va_end(args);
	return error;
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
	if (!error)
		return NULL;

	AUTO_FREE char *cause = error->message;
	va_list args;

	va_start(args, format);
	error->message = compose(cause, format, args);
	va_end(args);
	return error;
}

struct error *error_blame(enum error_kind kind, struct error *error)
{
	if (error && error->kind == ERROR_REQUEST)
		error->kind = kind;
	return error;
}

struct error *error_first(struct error *first, struct error *second)
{
	if (!first)
		return second;
	error_free(second);
	return first;
}

void error_free(struct error *error)
{
	if (error)
		free(error->message);
	free(error);
}
