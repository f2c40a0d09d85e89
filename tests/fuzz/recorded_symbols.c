/** The symbols of simpleperf and hiperf. The first byte is the number of their feature. */
#include "util/perfdata/recorded_symbols.h"

#include <assert.h>

#include "tests/fuzz/frame/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(recorded_symbols_fini) struct recorded_symbols all = { 0 };
	AUTO(arena_fini) struct arena arena = { 0 };
	struct cursor bytes = cursor_over(data, size, false);
	uint8_t feature = cursor_u8(&bytes);

	if (recorded_symbols_are_in(feature))
		recorded_symbols_decode(&all, feature, &bytes, &arena);
	vector_each(table, &all.tables) {
		assert(recorded_symbols_find(&all, table->path));
		assert(table->count && table->first + table->count <= all.symbols.count);
	}
	vector_each(symbol, &all.symbols)
		assert(strlen(symbol->name));
	return 0;
}
