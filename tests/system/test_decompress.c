#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "tests/support/unit.h"
#include "util/system/decompress.h"

enum {
	PLAIN_SIZE = 200000,
	PACKED_ROOM = 2 * PLAIN_SIZE
};

static size_t pack_gzip(const uint8_t *plain, uint8_t *packed)
{
	z_stream stream = { .next_in = (Bytef *)plain,
			    .avail_in = PLAIN_SIZE,
			    .next_out = packed,
			    .avail_out = PACKED_ROOM };

	deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
	deflate(&stream, Z_FINISH);
	deflateEnd(&stream);
	return stream.total_out;
}

static size_t pack_xz(const uint8_t *plain, uint8_t *packed)
{
	size_t size = 0;

	assert_int_equal(LZMA_OK, lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, NULL, plain,
							  PLAIN_SIZE, packed, &size, PACKED_ROOM));
	return size;
}

static size_t pack_zstd(const uint8_t *plain, uint8_t *packed)
{
	return ZSTD_compress(packed, PACKED_ROOM, plain, PLAIN_SIZE, 1);
}

static void assert_refused(const uint8_t *packed, size_t size, size_t limit, const char *cause)
{
	AUTO(text_fini) struct text text = { 0 };

	assert_error(decompress(packed, size, limit, &text), cause);
	assert_true(text.count <= limit + 1);
}

static void check_format(size_t (*pack)(const uint8_t *, uint8_t *))
{
	AUTO_FREE uint8_t *plain = xmalloc(PLAIN_SIZE), *packed = xcalloc(2, PACKED_ROOM);
	AUTO(text_fini) struct text text = { 0 };

	for (size_t i = 0; i < PLAIN_SIZE; i++)
		plain[i] = (uint8_t)(i * i >> 7);

	size_t size = pack(plain, packed);

	memcpy(packed + size, packed, size);
	assert_no_error(decompress(packed, 2 * size, (size_t)2 * PLAIN_SIZE, &text));
	assert_int_equal(text.count, 2 * PLAIN_SIZE);
	assert_memory_equal(text.items, plain, PLAIN_SIZE);
	assert_memory_equal(text.items + PLAIN_SIZE, plain, PLAIN_SIZE);

	assert_refused(packed, size, PLAIN_SIZE - 1, "more than");
	assert_refused(packed, size, 10, "more than");
	assert_refused(packed, size - 1, PLAIN_SIZE, "cut short");
	assert_refused(packed, size / 2, PLAIN_SIZE, "cut short");
	assert_refused(packed, 1, PLAIN_SIZE, "not compressed");
}

static void streams_are_joined_and_bounded_and_must_be_whole(void **state)
{
	check_format(pack_gzip);
	check_format(pack_xz);
	check_format(pack_zstd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(streams_are_joined_and_bounded_and_must_be_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
