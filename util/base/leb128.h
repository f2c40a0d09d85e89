/** Numbers of variable length, as DWARF and protocol buffers have them. */
#pragma once

#include "util/base/cursor.h"

/** Fails @cursor on one of more than ten bytes. */
static inline uint64_t leb128_read(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = cursor_u8(cursor);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return is_signed && (byte & 0x40) ? value | ~UINT64_C(0x7f) << shift
							  : value;
	}
	cursor_fail(cursor);
	return 0;
}
