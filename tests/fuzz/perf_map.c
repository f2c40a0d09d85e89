/** A JIT's perf-PID.map. Each line's address is looked up, and both edges of what is found. */
#include "util/symbols/perf_map.h"

#include <assert.h>

#include "tests/fuzz/frame/fuzz.h"
#include "util/system/file.h"

static struct symbol look_up(const struct perf_map *map, uint64_t address)
{
	struct symbol symbol = { 0 };

	if (perf_map_symbol(map, address, &symbol))
		assert(address - symbol.start < symbol.size && strlen(symbol.name));
	return symbol;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *lines = xstrndup((const char *)data, size);
	struct text text = { 0 };

	text_add_bytes(&text, data, size);

	struct perf_map *map = perf_map_new(&text);

	for (char *rest = lines, *line; (line = file_next_line(&rest));) {
		struct symbol symbol = look_up(map, strtoull(line, NULL, 16));

		assert(!symbol.size || look_up(map, symbol.start + symbol.size - 1).size);
		look_up(map, symbol.start + symbol.size);
		look_up(map, symbol.start - 1);
	}
	perf_map_free(map);
	return 0;
}
