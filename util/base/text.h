/** A growing piece of text: a vector of char, with no NUL until one is asked for. */
#pragma once

#include <stdarg.h>

#include "util/base/vector.h"

DEFINE_VECTOR(text, char);

static inline void text_add_bytes(struct text *text, const void *bytes, size_t size)
{
	vector_extend(text, bytes, size);
}

static inline void text_add(struct text *text, const char *string)
{
	text_add_bytes(text, string, strlen(string));
}

static inline void text_add_char(struct text *text, char c)
{
	vector_push(text, c);
}

/** Adds @count copies of @c; none if @count is negative. */
void text_repeat(struct text *text, char c, ptrdiff_t count);

PRINTF_LIKE(2, 3) void text_printf(struct text *text, const char *format, ...);
PRINTF_LIKE(2, 0) void text_vprintf(struct text *text, const char *format, va_list args);

/** As "%*lu" and "%*lx" or "%0*lx", several times faster: these run once for each sample. */
void text_add_decimal(struct text *text, uint64_t value, int width, char fill);
void text_add_hex(struct text *text, uint64_t value, int width, char fill);

/**
 * Adds a name that came from a recording or a binary, so that it can only be read: control
 * characters become escapes such as \x1b, and so do bytes that are not UTF-8.
 */
void text_add_visible(struct text *text, const char *name);

/** The terminal columns that @size bytes of UTF-8 take. */
size_t text_columns(const char *bytes, size_t size);

/** Cuts what was added from @start on to at most @columns, and returns the columns it takes. */
size_t text_clip(struct text *text, size_t start, size_t columns);

/** The text as a C string, good until the next change. */
const char *text_string(struct text *text);

/** The text as a C string that the caller frees. @text is left empty. */
RETURNS_MEMORY char *text_release(struct text *text);

void text_fini(struct text *text);

/** Whether it breaks a line, or changes the direction of the text that follows it. */
bool character_reorders(uint32_t character);

#define BLANKS " \t\r\n"

/** Cuts the blanks off both ends, in place. */
char *string_trim(char *string);

/**
 * Cuts the next item off a list with commas, in place, and trims it. Blank items are passed over,
 * and so are commas within @brackets, which are pairs such as "<>()". NULL at the end.
 */
char *list_next(char **rest, const char *brackets);

static inline bool starts_with(const char *string, const char *prefix)
{
	return !strncmp(string, prefix, strlen(prefix));
}

static inline bool ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string), suffix_length = strlen(suffix);

	return length >= suffix_length && !strcmp(string + length - suffix_length, suffix);
}

/** A name that equals the glob matches too, so that [kernel.kallsyms] needs no escapes. */
bool glob_matches(const char *glob, const char *name);

/** What follows a noun, such as "sample", that there are @count of. */
static inline const char *text_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/** What follows the last slash. */
static inline const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
