#include <inttypes.h>
#include <unistr.h>

#include "tests/support/unit.h"
#include "util/base/text.h"

static void numbers_read_as_printf_writes_them(UNUSED void **state)
{
	struct random random = { 1 };

	for (int i = 0; i < 2000; i++) {
		uint64_t value = i ? random_u64(&random) >> random_below(&random, 64) : UINT64_MAX;
		int width = (int)random_below(&random, 24);
		AUTO_FREE char *expected =
			xasprintf("%*" PRIu64 "%0*" PRIx64 "%0*" PRIu64 "%*" PRIx64, width, value,
				  width, value, width, value, width, value);
		AUTO(text_fini) struct text text = { 0 };

		text_add_decimal(&text, value, width, ' ');
		text_add_hex(&text, value, width, '0');
		text_add_decimal(&text, value, width, '0');
		text_add_hex(&text, value, width, ' ');
		assert_string_equal(text_string(&text), expected);
	}
}

static void printf_appends_text_of_any_length(UNUSED void **state)
{
	for (int length = 1; length < 300; length++) {
		AUTO(text_fini) struct text text = { 0 };
		AUTO_FREE char *expected = xasprintf("<%*d>", length, 7);

		text_add_char(&text, '<');
		text_printf(&text, "%*d", length, 7);
		text_repeat(&text, '-', -length);
		text_add(&text, ">");
		assert_string_equal(text_string(&text), expected);
	}
}

static void controls_and_stray_bytes_are_escaped(UNUSED void **state)
{
	const char *cases[][2] = {
		{ "plain ~", "plain ~" },
		{ "größe 日本", "größe 日本" },
		{ "\033[2J\n\177", "\\x1b[2J\\x0a\\x7f" },
		{ "\302\233", "\\xc2\\x9b" },
		{ "cut \346\227", "cut \\xe6\\x97" },
		{ "a whole word\177 and more\037 of them ~~\377",
		  "a whole word\\x7f and more\\x1f of them ~~\\xff" },
		{ "\300\257", "\\xc0\\xaf" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		AUTO(text_fini) struct text text = { 0 };

		text_add_visible(&text, cases[i][0]);
		assert_string_equal(text_string(&text), cases[i][1]);
	}
}

static void any_name_becomes_utf8_and_stays_so_when_clipped(UNUSED void **state)
{
	struct random random = { 2 };

	for (int i = 0; i < 5000; i++) {
		AUTO(text_fini) struct text text = { 0 };
		size_t limit = random_below(&random, 50);
		char name[12] = "";

		for (size_t at = 0; at < sizeof(name) - 1; at++)
			name[at] = (char)random_u64(&random);
		text_add_visible(&text, name);
		vector_each(byte, &text)
			assert_true((uint8_t)*byte >= ' ' && *byte != 0x7f);

		size_t columns = text_clip(&text, 0, limit);

		assert_true(columns <= limit);
		assert_int_equal(text_columns(text.items, text.count), columns);
		assert_null(u8_check((const uint8_t *)text_string(&text), text.count));
	}
}

static void wide_characters_take_two_columns_and_accents_none(UNUSED void **state)
{
	AUTO(text_fini) struct text text = { 0 };

	text_add(&text, "> e\314\201日本");
	assert_int_equal(text_columns(text.items, text.count), 7);
	assert_int_equal(text_clip(&text, 2, 4), 3);
	assert_string_equal(text_string(&text), "> e\314\201日");
}

static void errors_read_from_the_outside_in(UNUSED void **state)
{
	assert_null(error_wrap(NULL, "nothing"));
	assert_error(error_wrap(error_new("%d%% short", 5), "event %d", 3), "event 3: 5% short");
	assert_error(error_first(error_new("first"), error_new("second")), "first");
	assert_error(error_first(NULL, error_new("second")), "second");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_read_as_printf_writes_them),
		cmocka_unit_test(printf_appends_text_of_any_length),
		cmocka_unit_test(controls_and_stray_bytes_are_escaped),
		cmocka_unit_test(any_name_becomes_utf8_and_stays_so_when_clipped),
		cmocka_unit_test(wide_characters_take_two_columns_and_accents_none),
		cmocka_unit_test(errors_read_from_the_outside_in),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
