#include "util/base/text.h"

#include <stdio.h>
#include <unistr.h>
#include <uniwidth.h>

void text_repeat(struct text *text, char c, ptrdiff_t count)
{
	if (count <= 0)
		return;
	vector_reserve(text, text->count + count);
	memset(text->items + text->count, c, count);
	text->count += count;
}

void text_vprintf(struct text *text, const char *format, va_list args)
{
	for (size_t needed = 64;;) {
		va_list copy;

		vector_reserve(text, text->count + needed + 1);
		va_copy(copy, args);
		int length = vsnprintf(text->items + text->count, needed + 1, format, copy);
		va_end(copy);
		if (length < 0)
			alloc_fail();
		if ((size_t)length <= needed) {
			text->count += length;
			return;
		}
		needed = length;
	}
}

void text_printf(struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_vprintf(text, format, args);
	va_end(args);
}

/** Makes room for @digits, which are padded to @width, and returns where they end. */
static inline char *open_number(struct text *text, int digits, int width, char fill)
{
	vector_reserve(text, text->count + (width > digits ? width : digits));

	char *at = text->items + text->count;

	if (width > digits) {
		memset(at, fill, width - digits);
		at += width - digits;
	}
	text->count = at + digits - text->items;
	return at + digits;
}

static inline int bit_count(uint64_t value)
{
	return 64 - __builtin_clzll(value | 1);
}

static inline int decimal_digit_count(uint64_t value)
{
	static const uint64_t powers[] = { 1,	 1e1,  1e2,  1e3,  1e4,	 1e5,  1e6,
					   1e7,	 1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
					   1e14, 1e15, 1e16, 1e17, 1e18, 1e19 };
	int fewest = bit_count(value) * 1233 / 4096;  // that is log10(2)

	return fewest + ((value | 1) >= powers[fewest]);
}

void text_add_decimal(struct text *text, uint64_t value, int width, char fill)
{
	char *at = open_number(text, decimal_digit_count(value), width, fill);

	// In pairs, which halves the chain of divisions that wait for one another.
	for (; value >= 100; value /= 100) {
		unsigned pair = value % 100;

		*--at = (char)('0' + pair % 10);
		*--at = (char)('0' + pair / 10);
	}
	*--at = (char)('0' + (unsigned)value % 10);
	if (value >= 10)
		*--at = (char)('0' + (unsigned)value / 10);
}

void text_add_hex(struct text *text, uint64_t value, int width, char fill)
{
	char *at = open_number(text, (bit_count(value) + 3) / 4, width, fill);

	do
		*--at = "0123456789abcdef"[value % 16];
	while (value /= 16);
}

static bool is_plain_ascii(char c)
{
	return c >= ' ' && c <= '~';
}

void text_add_visible(struct text *text, const char *name)
{
	for (;;) {
		size_t plain = 0;

		while (is_plain_ascii(name[plain]))
			plain++;
		text_add_bytes(text, name, plain);
		name += plain;
		if (!*name)
			return;

		ucs4_t character;
		int size = u8_strmbtouc(&character, (const uint8_t *)name);

		if (size > 0 && character >= 0xa0) {  // above both ranges of control characters
			text_add_bytes(text, name, size);
			name += size;
		} else {
			text_printf(text, "\\x%02x", (uint8_t)*name++);
		}
	}
}

/** The size of the longest prefix that fits in @limit columns, and the columns that it takes. */
static size_t fitting_prefix(const char *bytes, size_t size, size_t limit, size_t *columns)
{
	size_t at = 0, used = 0;

	while (at < size) {
		int step = 1, width = 1;

		if (!is_plain_ascii(bytes[at])) {
			ucs4_t character;

			step = u8_mbtouc(&character, (const uint8_t *)bytes + at, size - at);
			width = uc_width(character, "UTF-8");
			width = width < 0 ? 0 : width;
		}
		if (used + width > limit)
			break;
		used += width;
		at += step;
	}
	*columns = used;
	return at;
}

size_t text_columns(const char *bytes, size_t size)
{
	size_t columns;

	fitting_prefix(bytes, size, SIZE_MAX, &columns);
	return columns;
}

size_t text_clip(struct text *text, size_t start, size_t columns)
{
	if (text->count == start)
		return 0;
	text->count =
		start + fitting_prefix(text->items + start, text->count - start, columns, &columns);
	return columns;
}

const char *text_string(struct text *text)
{
	vector_reserve(text, text->count + 1);
	text->items[text->count] = '\0';
	return text->items;
}

char *text_release(struct text *text)
{
	char *string = (char *)text_string(text);

	*text = (struct text){ 0 };
	return string;
}

void text_fini(struct text *text)
{
	vector_fini(text);
}
