#include "tests/support/unit.h"

#include <zlib.h>
#include <zstd.h>

#include "util/dwarf/section_stream.h"

enum {
	SIZE = 3 << 20,
	MOST_READ = 700000,
};

/** Strings of all lengths, some of which reach over the edge of a window. */
static char *make_section(void)
{
	struct random random = { 1 };
	char *bytes = xcalloc(SIZE, 1);

	for (size_t at = 0, length; at + (length = random_below(&random, 20000)) < SIZE;
	     at += length + 1)
		memset(bytes + at, 'a' + random_below(&random, 26), length);
	return bytes;
}

static size_t pack(const char *section, bool is_zstd, void *packed)
{
	uLongf size = SIZE;

	if (is_zstd)
		return ZSTD_compress(packed, SIZE, section, SIZE, 1);
	assert_int_equal(compress2(packed, &size, (const Bytef *)section, SIZE, 1), Z_OK);
	return size;
}

/** Returns how much of the section could be read. It goes back often enough to become whole. */
static size_t check_reads(bool is_zstd, size_t percent_kept)
{
	AUTO_FREE char *section = make_section();
	AUTO_FREE char *packed = xmalloc(SIZE);
	AUTO(text_fini) struct text buffer = { 0 };
	struct elf_file file = { .bytes.items = packed };
	size_t packed_size = pack(section, is_zstd, packed) * percent_kept / 100;
	struct section_stream *stream =
		section_stream_new(&file, cursor_over(packed, packed_size, false), is_zstd, SIZE);
	struct cursor bytes = section_stream_read(stream, 0, UINT64_MAX, &buffer);
	size_t sound = cursor_left(&bytes);
	struct random random = { 2 };

	assert_true(section_stream_memory(stream) < SIZE / 2);
	for (int i = 0; i < 40; i++) {
		size_t offset = random_below(&random, SIZE + 1000);
		size_t size = random_below(&random, MOST_READ),
		       left = sound - min_u64(sound, offset);
		const char *string = section_stream_string(stream, offset);

		if (left && memchr(section + offset, 0, left))
			assert_string_equal(string, section + offset);
		else
			assert_null(string);
		bytes = section_stream_read(stream, offset, size, &buffer);
		assert_int_equal(cursor_left(&bytes), min_u64(size, left));
		assert_true(!cursor_left(&bytes) ||
			    !memcmp(bytes.at, section + offset, cursor_left(&bytes)));
	}
	assert_true(section_stream_memory(stream) > sound);
	section_stream_free(stream);
	return sound;
}

static void any_order_of_reading_gives_the_section(void **state)
{
	assert_int_equal(check_reads(false, 100), SIZE);
	assert_int_equal(check_reads(true, 100), SIZE);
}

static void what_comes_before_a_cut_is_kept(void **state)
{
	assert_in_range(check_reads(false, 70), SIZE / 3, SIZE - 1);
	assert_in_range(check_reads(true, 70), SIZE / 3, SIZE - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_order_of_reading_gives_the_section),
		cmocka_unit_test(what_comes_before_a_cut_is_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
