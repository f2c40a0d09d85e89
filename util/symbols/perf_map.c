#include "util/symbols/perf_map.h"

#include "util/elf/range_map.h"
#include "util/system/file.h"

struct perf_map {
	char *text;
	VECTOR(struct symbol) symbols;	// in the file's order
	struct range_map ranges;
};

static bool parse_line(const char *line, struct symbol *symbol)
{
	char *size, *rest;

	symbol->start = strtoull(line, &size, 16);
	symbol->size = min_u64(strtoull(size, &rest, 16), UINT64_MAX - symbol->start);
	symbol->name = rest + strspn(rest, " \t");
	return symbol->size && symbol->name != rest && *symbol->name;
}

struct perf_map *perf_map_new(struct text *text)
{
	struct perf_map *map = xcalloc(1, sizeof(*map));
	struct range_vector ranges = { 0 };
	struct symbol symbol = { 0 };

	// A crash of the machine, or a map that is truncated under its writer, leaves runs of NULs.
	vector_each(byte, text)
		*byte = (char)(*byte ?: '\n');
	map->text = text_release(text);
	for (char *rest = map->text, *line; (line = file_next_line(&rest));) {
		if (!parse_line(line, &symbol))
			continue;
		vector_push(&ranges, (struct range){ symbol.start, symbol.start + symbol.size,
						     map->symbols.count });
		vector_push(&map->symbols, symbol);
	}
	range_map_build(&map->ranges, &ranges);
	return map;
}

void perf_map_free(struct perf_map *map)
{
	if (!map)
		return;
	range_map_fini(&map->ranges);
	vector_fini(&map->symbols);
	free(map->text);
	free(map);
}

bool perf_map_has_symbols(const struct perf_map *map)
{
	return map && map->symbols.count;
}

bool perf_map_symbol(const struct perf_map *map, uint64_t address, struct symbol *symbol)
{
	uint32_t position = map ? range_map_find(&map->ranges, address) : RANGE_MAP_NONE;

	if (position == RANGE_MAP_NONE)
		return false;
	*symbol = map->symbols.items[position];
	return true;
}
