/** A .debug_line section. The edges of all the rows of its first program are looked up. */
#include "util/dwarf/line_table.h"

#include <assert.h>
#include <dwarf.h>

#include "tests/fuzz/frame/fuzz.h"

// One unit of DWARF 2, whose line program is at offset 0.
static const uint8_t abbrev[] = {
	1, DW_TAG_compile_unit, 0, DW_AT_stmt_list, DW_FORM_data4, 0, 0, 0
};
static const uint8_t info[] = { 12, 0, 0, 0, 2, 0, 0, 0, 0, 0, 8, 1, 0, 0, 0, 0 };

enum {
	UNIT_HEADER_SIZE = 11
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct debug_file debug = { .code_start = 2, .code_end = UINT64_MAX };
	struct line_table table = { 0 };
	Dwarf_Die unit;

	debug.sections.bytes[DEBUG_INFO] = cursor_over(info, sizeof(info), HOST_IS_BIG_ENDIAN);
	debug.sections.bytes[DEBUG_ABBREV] = cursor_over(abbrev, sizeof(abbrev), false);
	debug.sections.bytes[DEBUG_LINE] = cursor_over(data, size, false);
	dwarf_view_init(&debug.view, debug.sections.bytes);
	if (!dwarf_offdie(debug.view.dwarf, UNIT_HEADER_SIZE, &unit))
		abort();
	line_table_read(&table, &debug, &unit);
	vector_each(start, &table.map.starts) {
		const struct position *row = line_table_find(&table, *start);

		assert(!row || row < table.rows.items + table.rows.count);
		assert(!row || row != line_table_find(&table, *start - 1));
	}
	line_table_fini(&table);
	debug_file_fini(&debug);
	return 0;
}
