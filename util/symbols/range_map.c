#include "util/symbols/range_map.h"

#include "util/base/radix_sort.h"

// The ranges that have begun are kept in a heap, with the greatest value on top.
static void heap_push(struct range_vector *heap, struct range range)
{
	size_t at = heap->count;

	vector_push(heap, range);
	for (; at && heap->items[(at - 1) / 2].value < range.value; at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = range;
}

static void heap_pop(struct range_vector *heap)
{
	struct range last = vector_pop(heap), *items = heap->items;
	size_t at = 0;

	for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
		child += child + 1 < heap->count && items[child + 1].value > items[child].value;
		if (items[child].value <= last.value)
			break;
		items[at] = items[child];
	}
	items[at] = last;
}

static void begin_span(struct range_map *map, uint64_t start, uint32_t value)
{
	if (map->values.count && vector_last(&map->values) == value)
		return;
	vector_push(&map->starts, start);
	vector_push(&map->values, value);
}

void range_map_build(struct range_map *map, struct range_vector *ranges)
{
	AUTO_VECTOR struct range_vector begun = { 0 };
	size_t next = 0;

	vector_radix_sort(ranges);
	vector_reserve(&map->starts, 2 * ranges->count);
	vector_reserve(&map->values, 2 * ranges->count);
	while (next < ranges->count || begun.count) {
		uint64_t address =
			min_u64(begun.count ? begun.items[0].end : UINT64_MAX,
				next < ranges->count ? ranges->items[next].start : UINT64_MAX);

		while (begun.count && begun.items[0].end <= address)
			heap_pop(&begun);
		for (; next < ranges->count && ranges->items[next].start == address; next++)
			if (ranges->items[next].end > address)
				heap_push(&begun, ranges->items[next]);
		begin_span(map, address, begun.count ? begun.items[0].value : RANGE_MAP_NONE);
	}
	vector_fini(ranges);
}

uint32_t range_map_find(const struct range_map *map, uint64_t address)
{
	size_t at = 0;

	if (!map->starts.count || address < map->starts.items[0])
		return RANGE_MAP_NONE;
	for (size_t left = map->starts.count; left > 1; left -= left / 2)
		at += map->starts.items[at + left / 2] <= address ? left / 2 : 0;
	return map->values.items[at];
}

void range_map_fini(struct range_map *map)
{
	vector_fini(&map->starts);
	vector_fini(&map->values);
}
