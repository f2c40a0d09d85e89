#include "util/perfdata/pprof_wire.h"

#include "util/base/leb128.h"
#include "util/system/decompress.h"

enum {
	WIRE_NUMBER = 0,
	WIRE_64_BITS = 1,
	WIRE_32_BITS = 5,
	TELLING_FIELDS = 4,
};

struct pprof_field pprof_wire_next(struct cursor *cursor)
{
	uint64_t tag = leb128_read(cursor, false);
	struct pprof_field field = { .number = tag >> 3, .wire_type = tag & 7 };

	if (field.wire_type == PPROF_WIRE_BYTES)
		field.body = cursor_slice(cursor, leb128_read(cursor, false));
	else if (field.wire_type == WIRE_NUMBER)
		field.value = leb128_read(cursor, false);
	else if (field.wire_type == WIRE_64_BITS || field.wire_type == WIRE_32_BITS)
		cursor_take(cursor, field.wire_type == WIRE_64_BITS ? 8 : 4);
	else
		cursor_fail(cursor);
	return field;
}

static bool is_profile_field(struct pprof_field field)
{
	static const uint64_t with_length = 0x287e;  // a bit each for fields 1 to 6, 11 and 13
	static const uint64_t with_number = 0xf780;  // 7 to 10, and 12 to 15
	uint64_t fields = field.wire_type == PPROF_WIRE_BYTES ? with_length
			  : field.wire_type == WIRE_NUMBER    ? with_number
							      : 0;

	return field.number < 64 && bits_at(fields, field.number, 1);
}

bool pprof_wire_may_begin(const void *bytes, size_t size)
{
	struct cursor cursor = cursor_over(bytes, size, false);

	return decompress_recognises(bytes, size) || is_profile_field(pprof_wire_next(&cursor));
}

bool pprof_wire_recognises(const void *bytes, size_t size)
{
	struct cursor cursor = cursor_over(bytes, size, false);
	unsigned fields = 0;

	for (; fields < TELLING_FIELDS && cursor_left(&cursor); fields++)
		if (!is_profile_field(pprof_wire_next(&cursor)))
			return false;
	return fields > 1;
}
