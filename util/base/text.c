#include "util/base/text.h"

#include <endian.h>
#include <fnmatch.h>
#include <stdio.h>
#include <unistr.h>
#include <uniwidth.h>

enum {
	SHORT_RUN = 16,	 // that one store writes
	GROUP_DIGITS = 8,
	GROUP_LIMIT = 100000000
};

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (uint8_t)(value))

void text_repeat(struct text *text, char c, ptrdiff_t count)
{
	if (count <= 0)
		return;
	vector_reserve(text, text->count + max_u64(count, SHORT_RUN));
	if (count <= SHORT_RUN)
		memset(text->items + text->count, c, SHORT_RUN);
	else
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

/**
 * The digits of a group, one in each byte and the first in the lowest. Halves, then pairs, then
 * digits are divided side by side, with no branch on the length for the processor to guess wrong.
 */
static inline uint64_t digits_of_group(uint32_t value)
{
	uint64_t halves = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = (halves * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
	uint64_t pairs = hundreds | (halves - hundreds * 100) << 16;
	uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000f000f000f000f);

	return tens | (pairs - tens * 10) << 8;
}

static inline uint64_t hex_digits_of_group(uint32_t value)
{
	uint64_t halves = value >> 16 | (uint64_t)(value & 0xffff) << 32;
	uint64_t pairs = (halves >> 8 | halves << 16) & UINT64_C(0x00ff00ff00ff00ff);

	return (pairs >> 4 | pairs << 8) & EACH_BYTE(0x0f);
}

/** Adds the characters of @digits, with @fill for as many leading zeros as @width has room for. */
static inline void add_group(struct text *text, uint64_t digits, int width, char fill)
{
	int zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
	int room = width < GROUP_DIGITS ? GROUP_DIGITS - width : 0;
	int dropped = zeros < room ? zeros : room;
	uint64_t letters = (digits + EACH_BYTE(6)) >> 4 & EACH_BYTE(1);
	uint64_t characters = digits + EACH_BYTE('0') + letters * ('a' - '9' - 1);

	characters ^= EACH_BYTE('0' ^ fill) & ((UINT64_C(1) << zeros * 8) - 1);
	characters = htole64(characters >> dropped * 8);
	if (width > GROUP_DIGITS)
		text_repeat(text, fill, width - GROUP_DIGITS);
	text_add_bytes(text, &characters, GROUP_DIGITS);
	text->count -= dropped;
}

void text_add_decimal(struct text *text, uint64_t value, int width, char fill)
{
	if (value < GROUP_LIMIT) {
		add_group(text, digits_of_group(value), width, fill);
		return;
	}
	text_add_decimal(text, value / GROUP_LIMIT, width - GROUP_DIGITS, fill);
	add_group(text, digits_of_group(value % GROUP_LIMIT), GROUP_DIGITS, '0');
}

void text_add_hex(struct text *text, uint64_t value, int width, char fill)
{
	if (value <= UINT32_MAX) {
		add_group(text, hex_digits_of_group(value), width, fill);
		return;
	}
	add_group(text, hex_digits_of_group(value >> 32), width - GROUP_DIGITS, fill);
	add_group(text, hex_digits_of_group((uint32_t)value), GROUP_DIGITS, '0');
}

static bool is_plain_ascii(char c)
{
	return c >= ' ' && c <= '~';
}

/** How many of @size bytes are plain before the first that is not. */
static size_t plain_prefix(const char *bytes, size_t size)
{
	size_t plain = 0;

	for (uint64_t word; size - plain >= sizeof(word); plain += sizeof(word)) {
		memcpy(&word, bytes + plain, sizeof(word));
		// Only a byte that is not plain borrows, carries or has its top bit set.
		if (((word - EACH_BYTE(' ')) | (word + EACH_BYTE(1)) | word) & EACH_BYTE(0x80))
			break;
	}
	while (plain < size && is_plain_ascii(bytes[plain]))
		plain++;
	return plain;
}

bool character_reorders(uint32_t character)
{
	return character == 0x61c || character == 0x200e || character == 0x200f ||
	       (character >= 0x2028 && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

void text_add_visible(struct text *text, const char *name)
{
	for (const char *end = name + strlen(name);;) {
		size_t plain = plain_prefix(name, end - name);

		text_add_bytes(text, name, plain);
		name += plain;
		if (!*name)
			return;

		ucs4_t character;
		int size = u8_strmbtouc(&character, (const uint8_t *)name);

		// 0xa0 is above both ranges of control characters.
		if (size > 0 && character >= 0xa0 && !character_reorders(character)) {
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
	size_t at = plain_prefix(bytes, min_u64(size, limit)), used = at;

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

bool glob_matches(const char *glob, const char *name)
{
	return !strcmp(glob, name) || !fnmatch(glob, name, 0);
}

char *string_trim(char *string)
{
	string += strspn(string, BLANKS);

	char *end = string + strlen(string);

	while (end > string && strchr(BLANKS, end[-1]))
		*--end = '\0';
	return string;
}

char *list_next(char **rest, const char *brackets)
{
	while (**rest) {
		char *item = *rest, *at = item;

		for (size_t depth = 0; *at && (depth || *at != ','); at++) {
			const char *bracket =
				depth ? strrchr(brackets, *at) : strchr(brackets, *at);

			if (bracket && (bracket - brackets) % 2)
				depth -= depth > 0;
			else if (bracket)
				depth++;
		}
		*rest = at + (*at != '\0');
		*at = '\0';
		item = string_trim(item);
		if (*item)
			return item;
	}
	return NULL;
}
