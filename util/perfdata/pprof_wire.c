#include "util/perfdata/pprof_wire.h"

#include "util/base/decompress.h"
#include "util/base/file.h"

enum {
	WIRE_NUMBER = 0,
	WIRE_64_BITS = 1,
	WIRE_32_BITS = 5,
	PACKED_HEAD_SIZE = 256 * 1024,	// zstd yields nothing until it has a whole block
	HEAD_SIZE = 4096,
	TELLING_FIELDS = 4,
};

static uint64_t take_number(struct cursor *cursor)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = cursor_u8(cursor);

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	cursor_fail(cursor);
	return 0;
}

struct pprof_field pprof_wire_next(struct cursor *cursor)
{
	uint64_t tag = take_number(cursor);
	struct pprof_field field = { .number = tag >> 3, .wire_type = tag & 7 };

	if (field.wire_type == PPROF_WIRE_BYTES)
		field.body = cursor_slice(cursor, take_number(cursor));
	else if (field.wire_type == WIRE_NUMBER)
		take_number(cursor);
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

/** The format has no magic number, so its first fields have to do. */
static bool begins_as_profile(const struct text *head)
{
	struct cursor cursor = cursor_over(head->items, head->count, false);
	unsigned fields = 0;

	for (; fields < TELLING_FIELDS && cursor_left(&cursor); fields++)
		if (!is_profile_field(pprof_wire_next(&cursor)))
			return false;
	return fields > 1;
}

bool pprof_wire_recognises(int fd)
{
	AUTO(text_fini) struct text head = { 0 }, unpacked = { 0 };

	vector_reserve(&head, PACKED_HEAD_SIZE);

	ssize_t got = file_read_at(fd, head.items, PACKED_HEAD_SIZE, 0);

	head.count = got < 0 ? 0 : got;
	if (!decompress_recognises(head.items, head.count))
		return begins_as_profile(&head);
	error_free(decompress(head.items, head.count, HEAD_SIZE, &unpacked));
	return begins_as_profile(&unpacked);
}
