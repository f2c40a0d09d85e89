/** A .debug_line section. The edges of all the rows of its first program are looked up. */
#include "util/dwarf/line_table.h"

#include <assert.h>

#include "tests/fuzz/frame/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct debug_file debug = { .code_start = 2, .code_end = UINT64_MAX };
	struct line_table table = { 0 };

	line_table_read(&table, &debug, cursor_over(data, size, false), NULL,
			(struct address_filter){ 0 });
	vector_each(start, &table.map.starts) {
		const struct position *row = line_table_find(&table, *start);

		assert(!row || row < table.rows.items + table.rows.count);
		assert(!row || row != line_table_find(&table, *start - 1));
	}
	line_table_fini(&table);
	debug_file_fini(&debug);
	return 0;
}
