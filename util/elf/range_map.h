/**
 * From addresses to numbers, given ranges that may nest or overlap. They are flattened once, so a
 * look-up is one short binary search however deep the nesting. A zeroed map is empty.
 */
#pragma once

#include "util/base/vector.h"

#define RANGE_MAP_NONE UINT32_MAX

struct range {
	uint64_t start, end;  // half-open
	uint32_t value;	      // where ranges overlap, the greatest wins
};

DEFINE_VECTOR(range_vector, struct range);

struct range_map {
	struct u64_vector starts;  // rising; each span lasts until the next
	struct u32_vector values;
	struct u32_vector guide;  // for equal steps from the first start: the span that holds each
	unsigned step_bits;
};

/** Fills an empty @map from @ranges, which are in any order and are freed. */
void range_map_build(struct range_map *map, struct range_vector *ranges);

/** Fills an empty map from ranges that come in the order of their starts, and so need no list. */
struct range_map_builder {
	struct range_map *map;
	struct range_vector begun;
};

struct range_map_builder range_map_begin(struct range_map *map, size_t most_ranges);
void range_map_add(struct range_map_builder *builder, struct range range);
void range_map_end(struct range_map_builder *builder);

/** The value at @address, or RANGE_MAP_NONE. Any thread may call. */
uint32_t range_map_find(const struct range_map *map, uint64_t address);

void range_map_fini(struct range_map *map);
