#include "tests/support/unit.h"

#include "util/base/radix_sort.h"
#include "util/base/table.h"
#include "util/elf/range_map.h"
#include "util/symbols/kallsyms.h"

static void radix_sort_is_a_stable_sort(void **state)
{
	for (uint64_t seed = 0; seed < 200; seed++) {
		struct random random = { seed };
		uint64_t mask = UINT64_C(0xf00f0003ff000101) >> seed % 64;
		uint64_t keys[300];
		struct u64_pair items[300];
		size_t count = random_below(&random, 300);

		for (size_t i = 0; i < count; i++) {
			keys[i] = random_u64(&random) & mask;
			items[i] = (struct u64_pair){ keys[i], i };
		}
		radix_sort(items, count, sizeof(*items));
		for (size_t i = 0; i < count; i++) {
			assert_int_equal(items[i].key, keys[items[i].value]);
			assert_true(!i || items[i - 1].key < items[i].key ||
				    (items[i - 1].key == items[i].key &&
				     items[i - 1].value < items[i].value));
		}
	}
}

static uint32_t greatest_at(const struct range *ranges, size_t count, uint64_t address)
{
	int64_t greatest = -1;

	for (size_t i = 0; i < count; i++)
		if (ranges[i].start <= address && address < ranges[i].end &&
		    ranges[i].value > greatest)
			greatest = ranges[i].value;
	return (uint32_t)greatest;
}

static void range_map_agrees_with_a_scan(void **state)
{
	for (uint64_t seed = 0; seed < 500; seed++) {
		struct random random = { seed };
		uint64_t base = seed % 2 ? 0 : UINT64_MAX - 99;
		struct range all[30];
		struct range_vector ranges = { 0 };
		struct range_map map = { 0 };
		size_t count = random_below(&random, 30);

		for (size_t i = 0; i < count; i++) {
			all[i].start = base + random_below(&random, 100);
			all[i].end = base + random_below(&random, 100);
			all[i].value = (uint32_t)random_below(&random, 20);
			vector_push(&ranges, all[i]);
		}
		range_map_build(&map, &ranges);
		for (uint64_t i = 0; i < 100; i++)
			assert_int_equal(range_map_find(&map, base + i),
					 greatest_at(all, count, base + i));
		range_map_fini(&map);
	}
}

static void a_large_range_map_agrees_with_a_scan_however_its_ranges_cluster(void **state)
{
	for (uint64_t seed = 0; seed < 60; seed++) {
		struct random random = { seed };
		struct range all[300];
		struct range_vector ranges = { 0 };
		struct range_map map = { 0 };

		for (uint32_t i = 0; i < ARRAY_LEN(all); i++) {
			uint64_t cluster = random_below(&random, 4) << (seed + 3);
			uint64_t start = cluster + random_below(&random, 5000);

			all[i] = (struct range){ start, start + random_below(&random, 20), i };
			vector_push(&ranges, all[i]);
		}
		range_map_build(&map, &ranges);
		assert_true(map.guide.count > 1);
		for (size_t i = 0; i < ARRAY_LEN(all); i++) {
			uint64_t edges[] = { all[i].start - 1, all[i].start, all[i].end - 1,
					     all[i].end, UINT64_MAX };

			for (size_t edge = 0; edge < ARRAY_LEN(edges); edge++)
				assert_int_equal(range_map_find(&map, edges[edge]),
						 greatest_at(all, ARRAY_LEN(all), edges[edge]));
		}
		range_map_fini(&map);
	}
}

static const char *name_at(struct symtab *symtab, uint64_t address)
{
	struct symbol symbol;

	return symtab_find(symtab, address, &symbol) ? symbol.name : "(gap)";
}

static struct symtab *symtab_of(const struct raw_symbol *items, size_t count)
{
	struct raw_symbols symbols = { 0 };

	vector_extend(&symbols, items, count);
	return symtab_new(&symbols, true, "");
}

static void the_innermost_symbol_wins_and_unsized_ones_stop(void **state)
{
	const struct raw_symbol symbols[] = {
		{ 120, 130, "inner" },
		{ 100, 200, "outer" },
		{ 300, 400, "to_next", .is_unsized = true },
		{ 350, 360, "next" },
		{ 380, 400, "to_limit", .is_unsized = true },
		{ 500, 510, "far" },
	};
	struct symtab *symtab = symtab_of(symbols, ARRAY_LEN(symbols));

	assert_string_equal(name_at(symtab, 99), "(gap)");
	assert_string_equal(name_at(symtab, 119), "outer");
	assert_string_equal(name_at(symtab, 120), "inner");
	assert_string_equal(name_at(symtab, 130), "outer");
	assert_string_equal(name_at(symtab, 200), "(gap)");
	assert_string_equal(name_at(symtab, 349), "to_next");
	assert_string_equal(name_at(symtab, 360), "(gap)");
	assert_string_equal(name_at(symtab, 399), "to_limit");
	assert_string_equal(name_at(symtab, 400), "(gap)");
	symtab_free(symtab);
}

static void aliases_are_chosen_as_perf_does(void **state)
{
	static const struct {
		const char *winner, *loser, *shown;
		uint8_t winner_merit, loser_merit;
	} cases[] = {
		{ "_t", "untyped", "_t", MERIT_TYPED, MERIT_NOT_WEAK | MERIT_GLOBAL },
		{ "_g", "local", "_g", MERIT_NOT_WEAK | MERIT_GLOBAL, MERIT_NOT_WEAK },
		{ "read", "__libc_read", "read" },
		{ "longer", "short", "longer" },
		{ "sys_read", "SyS_read", "sys_read" },
		{ "_ZN2ns6longerEv", "short", "ns::longer" },
	};

	for (size_t i = 0; i < 2 * ARRAY_LEN(cases); i++) {
		struct raw_symbol pair[2];

		pair[i % 2] = (struct raw_symbol){ 8, 16, cases[i / 2].winner,
						   .merit = cases[i / 2].winner_merit };
		pair[1 - i % 2] = (struct raw_symbol){ 8, 16, cases[i / 2].loser,
						       .merit = cases[i / 2].loser_merit };

		struct symtab *symtab = symtab_of(pair, 2);

		assert_string_equal(name_at(symtab, 9), cases[i / 2].shown);
		symtab_free(symtab);
	}
}

static struct error *parse(const char *lines, struct kallsyms **kallsyms)
{
	struct text text = { 0 };

	text_add(&text, lines);
	return kallsyms_parse(&text, kallsyms);
}

static void kallsyms_keeps_modules_apart(void **state)
{
	struct kallsyms *kallsyms;

	assert_no_error(parse("ffff1000 T _text\n"
			      "ffff1000 t last\n"
			      "ffff1010 t $x\n"
			      "ffff1020 r constant\n"
			      "nonsense\n\n"
			      "ffff9000 t second\t[ext4]\r\n"
			      "ffff8800 t other\t[xfs]\n"
			      "ffff8000 t first\t[ext4]\n"
			      "FFFF2010 W final",
			      &kallsyms));

	struct symtab *kernel = kallsyms_symtab(kallsyms, "");

	assert_string_equal(name_at(kernel, 0xffff1030), "last");
	assert_string_equal(name_at(kernel, 0xffff3fff), "final");
	assert_string_equal(name_at(kernel, 0xffff4000), "(gap)");
	assert_string_equal(name_at(kernel, 0xffff8000), "(gap)");
	assert_string_equal(name_at(kallsyms_symtab(kallsyms, "[ext4]"), 0xffff8001), "first");
	assert_string_equal(name_at(kallsyms_symtab(kallsyms, "[ext4]"), 0xffff9001), "second");
	assert_null(kallsyms_symtab(kallsyms, "[btrfs]"));
	assert_int_equal(kallsyms_address_of(kallsyms, "_text"), 0xffff1000);
	assert_int_equal(kallsyms_address_of(kallsyms, "_stext"), 0);
	assert_int_equal(kallsyms_address_of(kallsyms, "_stext"), 0);
	assert_int_equal(kallsyms_address_of(kallsyms, "constant"), 0xffff1020);
	kallsyms_free(kallsyms);
}

static void useless_kallsyms_say_why(void **state)
{
	struct kallsyms *kallsyms;

	assert_error(parse("00000000 T _text\n00000000 t f\n", &kallsyms), "kptr_restrict");
	assert_error(parse("", &kallsyms), "no kernel symbols");
	assert_error(parse("1 \n2 T\n3 T \n", &kallsyms), "no kernel symbols");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(radix_sort_is_a_stable_sort),
		cmocka_unit_test(range_map_agrees_with_a_scan),
		cmocka_unit_test(a_large_range_map_agrees_with_a_scan_however_its_ranges_cluster),
		cmocka_unit_test(the_innermost_symbol_wins_and_unsized_ones_stop),
		cmocka_unit_test(aliases_are_chosen_as_perf_does),
		cmocka_unit_test(kallsyms_keeps_modules_apart),
		cmocka_unit_test(useless_kallsyms_say_why),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
