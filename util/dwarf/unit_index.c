#include "util/dwarf/unit_index.h"

#include <dwarf.h>

#include "util/base/radix_sort.h"
#include "util/dwarf/die.h"

enum {
	MAX_RANGES = 1 << 24  // of all units together, which could share one long list
};

void unit_index_init(struct unit_index *index, struct debug_file *debug)
{
	AUTO(aranges_fini) struct aranges aranges;
	struct unit_ranges *listed = &index->listed;

	*index = (struct unit_index){ .debug = debug };
	aranges_init(&aranges, debug);
	vector_each(set, &aranges.set_of_unit)
		vector_push(&listed->offsets, set->key);
	vector_radix_sort(&listed->offsets);
	for (uint32_t i = 0; i < listed->offsets.count; i++)
		*u64_map_at(&index->is_listed, listed->offsets.items[i]) =
			aranges_add_unit(&aranges, listed->offsets.items[i], i, &listed->ranges);
	range_map_build(&listed->map, &listed->ranges);
}

static void unit_ranges_fini(struct unit_ranges *units)
{
	vector_fini(&units->offsets);
	vector_fini(&units->ranges);
	range_map_fini(&units->map);
}

void unit_index_fini(struct unit_index *index)
{
	u64_map_fini(&index->is_listed);
	unit_ranges_fini(&index->listed);
	unit_ranges_fini(&index->unlisted);
}

/** perf inject --jit gives its one unit nothing but a line program. */
static bool is_injected(const struct die *root)
{
	return root->kind.tag == DW_TAG_compile_unit && !root->kind.has_code &&
	       !die_has(root, DW_AT_name) && !die_has(root, DW_AT_comp_dir);
}

static void ask_unit(struct unit_index *index, uint64_t offset, struct text *buffer)
{
	struct unit_ranges *units = &index->unlisted;
	struct debug_file *debug = index->debug;
	uint32_t position = (uint32_t)units->offsets.count;
	size_t count_before = units->ranges.count;
	struct debug_unit unit;

	if (count_before >= MAX_RANGES || !debug_unit_open_root(&unit, debug, offset, buffer))
		return;
	die_add_ranges(&unit.root, position, &units->ranges);
	if (!units->ranges.count && !index->listed.map.starts.count && is_injected(&unit.root))
		vector_push(&units->ranges,
			    (struct range){ debug->code_start, debug->code_end, position });
	if (units->ranges.count > count_before)
		vector_push(&units->offsets, offset);
	debug_unit_fini(&unit);
}

void unit_index_advance(struct unit_index *index, uint64_t offset)
{
	AUTO(text_fini) struct text buffer = { 0 };
	uint64_t start;

	while (index->asked_end <= offset &&
	       debug_file_find_unit(index->debug, index->asked_end, &start, &index->asked_end))
		if (!u64_map_get(&index->is_listed, start, false))
			ask_unit(index, start, &buffer);
}

static uint64_t find(const struct unit_ranges *units, uint64_t address)
{
	uint32_t position = range_map_find(&units->map, address);

	return position == RANGE_MAP_NONE ? NO_UNIT : units->offsets.items[position];
}

uint64_t unit_index_find_listed(const struct unit_index *index, uint64_t address)
{
	return find(&index->listed, address);
}

uint64_t unit_index_find_unlisted(struct unit_index *index, uint64_t address)
{
	if (!index->is_complete) {
		unit_index_advance(index, UINT64_MAX);
		range_map_build(&index->unlisted.map, &index->unlisted.ranges);
		index->is_complete = true;
	}
	return find(&index->unlisted, address);
}
