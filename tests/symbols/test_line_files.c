#include "tests/support/unit.h"

#include "util/dwarf/line_files.h"

static const char old_lists[] = "include\0\0a.c\0\0\0\0b.h\0\1\0\0";
// Folders as strings; files as an offset in .debug_line_str and a folder's number.
static const char new_lists[] = "\1\1\x08\2/src\0include\0"
				"\2\1\x1f\2\x0b\2\0\0\0\0\0\4\0\0\0\1";
static const char strings[] = "a.c\0b.h";

static struct line_files read_files(const char *bytes, size_t size, uint16_t version)
{
	struct dwarf_sections sections = { 0 };
	struct line_files files = { 0 };

	sections.bytes[DEBUG_LINE_STR] = cursor_over(strings, sizeof(strings), false);
	line_files_read(&files,
			(struct line_header){ cursor_over(bytes, size, HOST_IS_BIG_ENDIAN), version,
					      false, "/src" },
			&sections);
	return files;
}

static void assert_both_files(struct line_files files, size_t first)
{
	assert_int_equal(files.count, first + 2);
	assert_string_equal(files.items[first].folder, "/src");
	assert_string_equal(files.items[first].name, "a.c");
	assert_string_equal(files.items[first + 1].folder, "include");
	assert_string_equal(files.items[first + 1].name, "b.h");
	vector_fini(&files);
}

static void files_count_from_1_until_dwarf_5(void **state)
{
	assert_both_files(read_files(old_lists, sizeof(old_lists), 4), 1);
	assert_both_files(read_files(new_lists, sizeof(new_lists) - 1, 5), 0);
}

static void damaged_lists_give_no_files(void **state)
{
	static const char missing_folder[] = "\0a.c\0\7\0\0";
	static const char endless[] = "\0\xff\xff\xff\xff\xff\x7f";

	for (size_t size = 0; size < sizeof(old_lists); size++)
		assert_int_equal(read_files(old_lists, size, 4).count, 0);
	for (size_t size = 0; size < sizeof(new_lists) - 1; size++)
		assert_int_equal(read_files(new_lists, size, 5).count, 0);
	assert_int_equal(read_files(missing_folder, sizeof(missing_folder), 4).count, 0);
	assert_int_equal(read_files(endless, sizeof(endless), 5).count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_count_from_1_until_dwarf_5),
		cmocka_unit_test(damaged_lists_give_no_files),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
