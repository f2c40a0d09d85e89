/**
 * Bounds-checked reading of input bytes in either byte order, at any alignment.
 *
 * A cursor remembers that it was overrun and yields zeros from then on, so a decoder reads like the
 * format and checks once, at its end.
 */
#pragma once

#include <string.h>

#include "util/base/error.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct cursor {
	const uint8_t *at, *end;
	bool swap;  // the bytes are not in the host's order
	bool overrun;
};

static inline struct cursor cursor_over(const void *bytes, size_t size, bool swap)
{
	return (struct cursor){ bytes, size ? (const uint8_t *)bytes + size : bytes, swap, false };
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

static inline void cursor_fail(struct cursor *cursor)
{
	cursor->at = cursor->end;
	cursor->overrun = true;
}

/** Steps over @size bytes and returns them; NULL, and an overrun, if they are not all there. */
static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = cursor->at;

	if (unlikely(size > cursor_left(cursor))) {
		cursor_fail(cursor);
		return NULL;
	}
	if (size)
		cursor->at += size;
	return bytes;
}

/** The next @size bytes as a cursor of their own, which is overrun if they are not all there. */
static inline struct cursor cursor_slice(struct cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = cursor_take(cursor, size);
	struct cursor slice = cursor_over(bytes, bytes ? size : 0, cursor->swap);

	slice.overrun = cursor->overrun;
	return slice;
}

/** Defines load_uN(), for bytes whose bounds are already checked, and cursor_uN(). */
#define CURSOR_DEFINE_READER(bits)                                            \
	static inline uint##bits##_t load_u##bits(const void *at, bool swap)  \
	{                                                                     \
		uint##bits##_t value;                                         \
		memcpy(&value, at, sizeof(value));                            \
		return unlikely(swap) ? __builtin_bswap##bits(value) : value; \
	}                                                                     \
	static inline uint##bits##_t cursor_u##bits(struct cursor *cursor)    \
	{                                                                     \
		const uint8_t *at = cursor_take(cursor, (bits) / 8);          \
		return likely(at) ? load_u##bits(at, cursor->swap) : 0;       \
	}

CURSOR_DEFINE_READER(16)
CURSOR_DEFINE_READER(32)
CURSOR_DEFINE_READER(64)

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	const uint8_t *at = cursor_take(cursor, 1);

	return at ? *at : 0;
}

/** Returns @count if that many items of @item_size bytes remain; else 0, and an overrun. */
static inline size_t cursor_fit(struct cursor *cursor, uint64_t count, size_t item_size)
{
	if (likely(count <= cursor_left(cursor) / item_size))
		return (size_t)count;
	cursor_fail(cursor);
	return 0;
}

/** A string and its NUL, borrowed from the input; "", and an overrun, if it never ends. */
static inline const char *cursor_string(struct cursor *cursor)
{
	size_t left = cursor_left(cursor);
	const uint8_t *text =
		cursor_take(cursor, left ? strnlen((const char *)cursor->at, left) + 1 : 1);

	return text ? (const char *)text : "";
}
