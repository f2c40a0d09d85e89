#include "tests/support/unit.h"
#include "util/base/alloc.h"
#include "util/base/cursor.h"

static uint64_t read_number(struct cursor *cursor, size_t width)
{
	switch (width) {
	case 1:
		return cursor_u8(cursor);
	case 2:
		return cursor_u16(cursor);
	case 4:
		return cursor_u32(cursor);
	default:
		return cursor_u64(cursor);
	}
}

static void numbers_match_their_bytes_and_are_zero_after_an_overrun(UNUSED void **state)
{
	for (uint64_t seed = 0; seed < 500; seed++) {
		struct random random = { seed };
		size_t size = random_below(&random, 40);
		AUTO_FREE uint8_t *bytes = xcalloc(size, 1);
		bool big_endian = seed % 2;
		struct cursor cursor = cursor_over(bytes, size, big_endian != HOST_IS_BIG_ENDIAN);

		for (size_t i = 0; i < size; i++)
			bytes[i] = random_u64(&random);
		for (size_t at = 0, width; at < size + 16; at += width) {
			uint64_t expected = 0;

			width = (size_t)1 << random_below(&random, 4);
			for (size_t i = 0; at + width <= size && i < width; i++)
				expected = expected << 8 |
					   bytes[at + (big_endian ? i : width - 1 - i)];
			assert_int_equal(read_number(&cursor, width), expected);
			assert_int_equal(cursor.overrun, at + width > size);
		}
	}
}

static void slice_cannot_read_what_follows_it(UNUSED void **state)
{
	struct cursor whole = cursor_over("abcdef", 6, false), part = cursor_slice(&whole, 3);

	assert_int_equal(cursor_u32(&part), 0);
	assert_true(part.overrun);
	assert_int_equal(cursor_u8(&whole), 'd');
	assert_false(whole.overrun);

	part = cursor_slice(&whole, UINT64_MAX);
	assert_true(part.overrun && whole.overrun);
	assert_int_equal(cursor_left(&part), 0);
}

static void count_whose_size_would_wrap_does_not_fit(UNUSED void **state)
{
	const uint8_t bytes[17] = { 0 };
	struct cursor cursor = cursor_over(bytes, sizeof(bytes), false);

	assert_int_equal(cursor_fit(&cursor, 2, 8), 2);
	assert_false(cursor.overrun);
	assert_int_equal(cursor_fit(&cursor, (UINT64_C(1) << 61) + 1, 8), 0);
	assert_true(cursor.overrun);
}

static void string_must_end_within_the_input(UNUSED void **state)
{
	struct cursor cursor = cursor_over("one\0\0two", 8, false),
		      empty = cursor_over(NULL, 0, false);

	assert_string_equal(cursor_string(&cursor), "one");
	assert_string_equal(cursor_string(&cursor), "");
	assert_false(cursor.overrun);
	assert_string_equal(cursor_string(&cursor), "");
	assert_true(cursor.overrun);
	assert_string_equal(cursor_string(&empty), "");
	assert_true(empty.overrun);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_match_their_bytes_and_are_zero_after_an_overrun),
		cmocka_unit_test(slice_cannot_read_what_follows_it),
		cmocka_unit_test(count_whose_size_would_wrap_does_not_fit),
		cmocka_unit_test(string_must_end_within_the_input),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
