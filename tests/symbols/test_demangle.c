#include "tests/support/unit.h"

#include "util/base/text.h"
#include "util/elf/demangle.h"

static void names_lose_parameters_hashes_and_suffixes(void **state)
{
	static const char *const cases[][2] = {
		{ "_ZN2ns3fooIiEEvT_", "ns::foo<int>" },
		{ "_ZN2ns3barEi.cold", "ns::bar" },
		{ "_ZNK3Box4sizeEv@@LIB_1.0", "Box::size" },
		{ "_ZN4mill5grind17h0f1e2d3c4b5a6978E", "mill::grind" },
		{ "_ZN4mill5grind17h0f1e2d3c4b5a6978E.llvm.1234567", "mill::grind" },
		{ "_RNvCs1a2B3c_4mill5grind", "mill::grind" },
		{ "_RNvCs1a2B3c_4mill5grind.llvm.99", "mill::grind" },
		{ "_D4mill5grindFiPFiZvZv", "mill.grind" },
		{ "_D4mill5wheati", "mill.wheat" },
		{ "camlMill__grind_12", "Mill.grind_12" },
		{ "camlMill__$2b_7", "Mill.+_7" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		AUTO_FREE char *name = demangle(cases[i][0]);

		assert_string_equal(name ? name : cases[i][0], cases[i][1]);
	}
}

static void other_names_are_left_alone(void **state)
{
	static const char *const names[] = {
		"", "i", "main", "_Z", "_R", "_DYNAMIC", "caml_alloc"
	};

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		assert_null(demangle(names[i]));
}

/** Each template argument is a pair of the one before it, so the name doubles at every level. */
static char *demangle_doubling(int levels)
{
	AUTO(text_fini) struct text mangled = { 0 };

	text_add(&mangled, "_Z1fI1PIiiE");
	for (int i = 1; i <= levels; i++) {
		char earlier = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];

		text_printf(&mangled, "S0_IS%c_S%c_E", earlier, earlier);
	}
	text_add(&mangled, "Evv");
	return demangle(text_string(&mangled));
}

static void a_name_of_exponential_length_is_refused(void **state)
{
	AUTO_FREE char *small = demangle_doubling(1);

	assert_string_equal(small, "f<P<int, int>, P<P<int, int>, P<int, int> > >");
	assert_null(demangle_doubling(35));
}

/** A pack expansion searches all of such a doubling type before it prints any of it. */
static char *demangle_pack(int levels)
{
	AUTO(text_fini) struct text mangled = { 0 };

	text_add(&mangled, "_Z1fIDp1PI");
	for (int i = 0; i < levels; i++)
		text_add(&mangled, "S0_I");
	text_add(&mangled, "iiE");
	for (int i = 1; i <= levels; i++)
		text_printf(&mangled, "S%c_E", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i]);
	text_add(&mangled, "Evv");
	return demangle(text_string(&mangled));
}

static void a_name_that_stalls_its_demangler_is_refused(void **state)
{
	AUTO_FREE char *pack = demangle_pack(1), *binder = demangle("_RINvC1a1fFG_EuE");

	assert_string_equal(pack, "f<(P<P<int, int>, P<int, int> >)...>");
	assert_null(demangle_pack(35));
	assert_string_equal(binder, "a::f::<for<'a> fn()>");
	assert_null(demangle("_RNvC1a1fINvC1a1bFGzzzzzzzzz_EuE"));
}

static char *demangle_repeated(const char *start, const char *middle, int count, const char *end)
{
	AUTO(text_fini) struct text mangled = { 0 };

	text_add(&mangled, start);
	while (count--)
		text_add(&mangled, middle);
	text_add(&mangled, end);
	return demangle(text_string(&mangled));
}

static void d_names_that_double_or_nest_without_end_are_refused(void **state)
{
	AUTO_FREE char *small = demangle_repeated("_D1fFHiiHQeQg", "HQgQi", 3, "Zv");

	assert_string_equal(small, "f");
	assert_null(demangle_repeated("_D1fFHiiHQeQg", "HQgQi", 40, "Zv"));
	assert_null(demangle_repeated("_D1a", "P", 1000000, "i"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_lose_parameters_hashes_and_suffixes),
		cmocka_unit_test(other_names_are_left_alone),
		cmocka_unit_test(a_name_of_exponential_length_is_refused),
		cmocka_unit_test(a_name_that_stalls_its_demangler_is_refused),
		cmocka_unit_test(d_names_that_double_or_nest_without_end_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
