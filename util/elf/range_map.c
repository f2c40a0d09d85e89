#include "util/elf/range_map.h"

#include "util/base/radix_sort.h"

enum {
	LEAST_GUIDED_SPANS = 64,
	SPANS_PER_STEP = 2,
};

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

static inline void begin_span(struct range_map_builder *builder, uint64_t start)
{
	struct range_map *map = builder->map;
	uint32_t value = builder->begun.count ? builder->begun.items[0].value : RANGE_MAP_NONE;

	if (map->starts.count && vector_last(&map->starts) == start) {
		vector_last(&map->values) = value;
	} else if (!map->values.count || vector_last(&map->values) != value) {
		vector_push(&map->starts, start);
		vector_push(&map->values, value);
	}
}

static inline void end_ranges_until(struct range_map_builder *builder, uint64_t limit)
{
	struct range_vector *begun = &builder->begun;

	while (begun->count && begun->items[0].end <= limit) {
		uint64_t address = begun->items[0].end;

		while (begun->count && begun->items[0].end <= address)
			heap_pop(begun);
		begin_span(builder, address);
	}
}

struct range_map_builder range_map_begin(struct range_map *map, size_t most_ranges)
{
	vector_reserve(&map->starts, 2 * most_ranges);
	vector_reserve(&map->values, 2 * most_ranges);
	return (struct range_map_builder){ .map = map };
}

void range_map_add(struct range_map_builder *builder, struct range range)
{
	if (range.end <= range.start)
		return;
	end_ranges_until(builder, range.start);
	heap_push(&builder->begun, range);
	begin_span(builder, range.start);
}

static void add_guide(struct range_map *map)
{
	const uint64_t *starts = map->starts.items;
	size_t count = map->starts.count;

	if (count < LEAST_GUIDED_SPANS)
		return;

	uint64_t extent = starts[count - 1] - starts[0];

	while (extent >> map->step_bits > count / SPANS_PER_STEP)
		map->step_bits++;
	for (uint64_t step = 0, span = 0; step <= extent >> map->step_bits; step++) {
		while (span + 1 < count && starts[span + 1] - starts[0] <= step << map->step_bits)
			span++;
		vector_push(&map->guide, span);
	}
}

void range_map_end(struct range_map_builder *builder)
{
	end_ranges_until(builder, UINT64_MAX);
	vector_fini(&builder->begun);
	add_guide(builder->map);
}

void range_map_build(struct range_map *map, struct range_vector *ranges)
{
	struct range_map_builder builder = range_map_begin(map, ranges->count);

	vector_radix_sort(ranges);
	vector_each(range, ranges)
		range_map_add(&builder, *range);
	range_map_end(&builder);
	vector_fini(ranges);
}

uint32_t range_map_find(const struct range_map *map, uint64_t address)
{
	if (!map->starts.count || address < map->starts.items[0])
		return RANGE_MAP_NONE;

	const struct u32_vector *guide = &map->guide;
	uint64_t step = (address - map->starts.items[0]) >> map->step_bits;
	size_t at = 0, last = map->starts.count - 1;

	if (guide->count && step < guide->count - 1) {
		at = guide->items[step];
		last = guide->items[step + 1];
	}
	for (size_t left = last - at + 1; left > 1; left -= left / 2)
		at += map->starts.items[at + left / 2] <= address ? left / 2 : 0;
	return map->values.items[at];
}

void range_map_fini(struct range_map *map)
{
	vector_fini(&map->starts);
	vector_fini(&map->values);
	vector_fini(&map->guide);
}
