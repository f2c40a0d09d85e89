#include "tests/support/unit.h"

#include "util/dwarf/aranges.h"

enum {
	CODE_START = 0x1000,
	CODE_END = 0x9000,
	VALUE = 7
};

struct set {
	bool is_big_endian, is_64_bit;
	unsigned version, unit, address_size, segment_size;
	size_t stray_bytes;
};

static const struct set sound = { .version = 2, .address_size = 8 };

// Two ranges are the program's. The others are of removed code, empty, or wrap around.
static const uint64_t pairs[][2] = {
	{ 0x1000, 0x10 },	{ 0, 0 }, { 1, 0x2000 }, { 0x3000, 0 }, { 0x2000, 0x20 },
	{ UINT64_MAX, 0x2000 }, { 0, 0 },
};

static void put(struct text *bytes, uint64_t value, unsigned size, bool is_big_endian)
{
	for (unsigned i = 0; i < size; i++)
		text_add_char(bytes, (char)(value >> 8 * (is_big_endian ? size - 1 - i : i)));
}

static void add_set(struct text *section, struct set set)
{
	AUTO(text_fini) struct text body = { 0 };
	unsigned offset_size = set.is_64_bit ? 8 : 4, length_size = set.is_64_bit ? 12 : 4;

	put(&body, set.version, 2, set.is_big_endian);
	put(&body, set.unit, offset_size, set.is_big_endian);
	put(&body, set.address_size, 1, set.is_big_endian);
	put(&body, set.segment_size, 1, set.is_big_endian);
	while (set.address_size && (length_size + body.count) % (2UL * set.address_size))
		text_add_char(&body, 0);
	for (size_t i = 0; i < 2 * ARRAY_LEN(pairs); i++)
		put(&body, pairs[i / 2][i % 2], set.address_size, set.is_big_endian);
	text_repeat(&body, 0, (ptrdiff_t)set.stray_bytes);
	put(section, UINT32_MAX, length_size - offset_size, set.is_big_endian);
	put(section, body.count, offset_size, set.is_big_endian);
	text_add_bytes(section, body.items, body.count);
}

/** Asks the first @size bytes of @section for the unit at offset 0. */
static bool read_ranges(const struct text *section, size_t size, bool is_big_endian,
			struct range_vector *ranges)
{
	bool swap = is_big_endian != HOST_IS_BIG_ENDIAN;
	// A copy of its own, so that a sanitizer sees a read past its end.
	AUTO_FREE char *bytes = memcpy(xmalloc(size), section->items, size);
	struct debug_file debug = { .code_start = CODE_START, .code_end = CODE_END };
	AUTO(aranges_fini) struct aranges aranges;

	debug.sections.bytes[DEBUG_ARANGES] = cursor_over(bytes, size, swap);
	aranges_init(&aranges, &debug);

	bool is_listed = aranges_add_unit(&aranges, 0, VALUE, ranges);

	debug_file_fini(&debug);
	return is_listed;
}

static void assert_listed(const struct text *section, bool is_big_endian)
{
	AUTO_VECTOR struct range_vector ranges = { 0 };

	assert_true(read_ranges(section, section->count, is_big_endian, &ranges));
	assert_int_equal(ranges.count, 2);
	for (size_t i = 0; i < ranges.count; i++) {
		assert_int_equal(ranges.items[i].start, 0x1000 * (i + 1));
		assert_int_equal(ranges.items[i].end, 0x1010 * (i + 1));
		assert_int_equal(ranges.items[i].value, VALUE);
	}
}

static void assert_unlisted(const struct text *section, size_t size)
{
	AUTO_VECTOR struct range_vector ranges = { 0 };

	assert_false(read_ranges(section, size, false, &ranges));
	assert_int_equal(ranges.count, 0);
}

static void every_layout_gives_only_the_ranges_in_the_program(UNUSED void **state)
{
	for (unsigned layout = 0; layout < 8; layout++) {
		AUTO(text_fini) struct text section = { 0 };

		add_set(&section, (struct set){ layout & 1, layout & 2, .version = 2,
						.address_size = layout & 4 ? 4 : 8 });
		assert_listed(&section, layout & 1);
	}
}

static void a_cut_list_is_not_used(UNUSED void **state)
{
	AUTO(text_fini) struct text section = { 0 };

	add_set(&section, sound);
	for (size_t size = 0; size < section.count; size++)
		assert_unlisted(&section, size);
}

static void a_damaged_list_is_not_used_and_spoils_no_other(UNUSED void **state)
{
	static const struct set damaged[] = {
		{ .version = 3, .address_size = 8 },
		{ .version = 2, .address_size = 0 },
		{ .version = 2, .address_size = 2 },
		{ .version = 2, .address_size = 8, .segment_size = 1 },
		{ .version = 2, .address_size = 8, .stray_bytes = 8 },
	};

	for (size_t i = 0; i < ARRAY_LEN(damaged); i++) {
		AUTO(text_fini) struct text own = { 0 }, other = { 0 };
		struct set set = damaged[i];

		add_set(&own, set);
		assert_unlisted(&own, own.count);
		set.unit = 0x40;
		add_set(&other, set);
		add_set(&other, sound);
		assert_listed(&other, false);
	}
}

static void a_unit_that_is_listed_again_is_not_used(UNUSED void **state)
{
	AUTO(text_fini) struct text section = { 0 };

	add_set(&section, sound);
	for (int repeats = 0; repeats < 2; repeats++) {
		add_set(&section, sound);
		assert_unlisted(&section, section.count);
	}
}

static void stray_bytes_give_no_range_outside_the_program(UNUSED void **state)
{
	struct random random = { 1 };

	for (int round = 0; round < 1000; round++) {
		AUTO(text_fini) struct text section = { 0 };
		AUTO_VECTOR struct range_vector ranges = { 0 };

		add_set(&section, sound);
		for (int i = 0; i < 3; i++)
			section.items[random_below(&random, section.count)] =
				(char)random_u64(&random);
		if (!read_ranges(&section, section.count, false, &ranges))
			assert_int_equal(ranges.count, 0);
		vector_each(range, &ranges) {
			assert_in_range(range->start, CODE_START, CODE_END - 1);
			assert_true(range->start < range->end);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_layout_gives_only_the_ranges_in_the_program),
		cmocka_unit_test(a_cut_list_is_not_used),
		cmocka_unit_test(a_damaged_list_is_not_used_and_spoils_no_other),
		cmocka_unit_test(a_unit_that_is_listed_again_is_not_used),
		cmocka_unit_test(stray_bytes_give_no_range_outside_the_program),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
