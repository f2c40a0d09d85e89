#include "tests/support/unit.h"

#include <inttypes.h>

#include "util/symbols/kallsyms.h"

/** Where one boot put things. */
struct boot {
	uint64_t kernel, module;
};

static const struct boot boots[] = {
	{ 0xffffffff81000000, 0xffffffffc0200000 },
	{ 0xffffffffa3e00000, 0xffffffffc0a57000 },
};

static struct kallsyms *parse(struct boot boot)
{
	const struct {
		uint64_t address;
		const char *rest;
	} lines[] = {
		{ 0x1000, "D per_cpu" },
		{ boot.kernel, "T _text" },
		{ boot.kernel + 0x100, "t work" },
		{ boot.kernel + 0x200, "T _etext" },
		{ 0x3a000, "b module_per_cpu\t[xfs]" },
		{ boot.module - 0x2000, "d table\t[xfs]" },
		{ boot.module + 0x10, "t xfs_read\t[xfs]" },
		{ boot.module + 0x90000, "t bpf_prog_1\t[bpf]" },
	};
	struct text text = { 0 };
	struct kallsyms *kallsyms;

	for (size_t i = 0; i < ARRAY_LEN(lines); i++)
		text_printf(&text, "%016" PRIx64 " %s\n", lines[i].address, lines[i].rest);
	assert_no_error(kallsyms_parse(&text, &kallsyms));
	return kallsyms;
}

static struct u64_map bases_of(struct boot boot)
{
	struct u64_map bases = { 0 };

	*u64_map_at(&bases, hash_string("")) = boot.kernel;
	*u64_map_at(&bases, hash_string("[xfs]")) = boot.module;
	return bases;
}

static struct text pack(struct boot boot)
{
	AUTO(u64_map_fini) struct u64_map bases = bases_of(boot);
	struct kallsyms *kallsyms = parse(boot);
	struct text bytes = kallsyms_pack(kallsyms, &bases);

	kallsyms_free(kallsyms);
	return bytes;
}

static void nothing_tells_where_the_kernel_lay(void **state)
{
	AUTO(text_fini) struct text one = pack(boots[0]);
	AUTO(text_fini) struct text other = pack(boots[1]);

	assert_int_equal(one.count, other.count);
	assert_memory_equal(one.items, other.items, one.count);
}

static void expect(const struct kallsyms *kallsyms, const char *module, const char *name,
		   uint64_t start, uint64_t end)
{
	struct symtab *symtab = kallsyms_symtab(kallsyms, module);
	struct symbol symbol;

	assert_true(symtab_find(symtab, end - 1, &symbol));
	assert_string_equal(symbol.name, name);
	assert_int_equal(symbol.start, start);
	assert_int_equal(symbol.size, end - start);
}

static void the_bases_put_all_back(void **state)
{
	struct boot boot = boots[1];
	AUTO(text_fini) struct text bytes = pack(boot);
	AUTO(u64_map_fini) struct u64_map bases = bases_of(boot);
	struct kallsyms *both[] = {
		parse(boot),
		kallsyms_over(cursor_over(bytes.items, bytes.count, false), &bases, ""),
	};

	for (size_t i = 0; i < ARRAY_LEN(both); i++) {
		expect(both[i], "", "per_cpu", 0x1000, boot.kernel);
		expect(both[i], "", "work", boot.kernel + 0x100, boot.kernel + 0x200);
		expect(both[i], "[xfs]", "table", boot.module - 0x2000, boot.module + 0x10);
		expect(both[i], "[xfs]", "xfs_read", boot.module + 0x10, boot.module + 0x2000);
		assert_int_equal(kallsyms_first_code(both[i], "[xfs]"), boot.module + 0x10);
		assert_int_equal(kallsyms_address_of(both[i], "_text"), boot.kernel);
		assert_int_equal(kallsyms_address_of(both[i], "_stext"), 0);
		assert_int_equal(kallsyms_ends(both[i]).text, boot.kernel + 0x200);
		assert_int_equal(kallsyms_ends(both[i]).data, 0);
		kallsyms_free(both[i]);
	}
	assert_null(kallsyms_over(cursor_over(bytes.items, bytes.count, false),
				  &(struct u64_map){ 0 }, ""));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_tells_where_the_kernel_lay),
		cmocka_unit_test(the_bases_put_all_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
