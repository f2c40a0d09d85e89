#include "util/dwarf/aranges.h"

#include <dwarf.h>

#define NO_SET UINT64_MAX

/** The ranges of one unit. */
struct set {
	uint64_t unit;
	uint8_t address_size;
	struct cursor pairs;
};

static bool read_set(struct cursor *section, struct set *set)
{
	const uint8_t *start = section->at;
	uint64_t size = cursor_u32(section);
	bool is_64_bit = size == DWARF3_LENGTH_64_BIT;
	struct cursor *body = &set->pairs;

	*body = cursor_slice(section, is_64_bit ? cursor_u64(section) : size);

	uint16_t version = cursor_u16(body);

	set->unit = is_64_bit ? cursor_u64(body) : cursor_u32(body);
	set->address_size = cursor_u8(body);
	if (cursor_u8(body) || body->overrun || version != 2 ||
	    (set->address_size != 4 && set->address_size != 8))
		return false;
	cursor_take(body, (size_t)(start - body->at) & (2U * set->address_size - 1));  // padding
	return !body->overrun;
}

void aranges_init(struct aranges *aranges, const struct debug_file *debug)
{
	const struct cursor *section = &debug->sections.bytes[DEBUG_ARANGES];
	struct set set;

	*aranges = (struct aranges){ .debug = debug };
	for (struct cursor rest = *section; cursor_left(&rest);) {
		uint64_t offset = rest.at - section->at;
		size_t known = aranges->set_of_unit.count;

		if (!read_set(&rest, &set))
			continue;

		uint64_t *place = u64_map_at(&aranges->set_of_unit, set.unit);

		// A unit that is listed twice is better asked itself.
		*place = aranges->set_of_unit.count > known ? offset : NO_SET;
	}
}

void aranges_fini(struct aranges *aranges)
{
	u64_map_fini(&aranges->set_of_unit);
}

static uint64_t read_address(struct set *set)
{
	return set->address_size == 4 ? cursor_u32(&set->pairs) : cursor_u64(&set->pairs);
}

bool aranges_add_unit(const struct aranges *aranges, uint64_t unit_offset, uint32_t value,
		      struct range_vector *ranges)
{
	struct cursor section = aranges->debug->sections.bytes[DEBUG_ARANGES];
	struct set set;

	cursor_take(&section, u64_map_get(&aranges->set_of_unit, unit_offset, NO_SET));
	if (!read_set(&section, &set) || cursor_left(&set.pairs) % (2UL * set.address_size))
		return false;
	// Two zeros are meant to end the list, but removed code can leave them in its middle.
	while (cursor_left(&set.pairs)) {
		uint64_t start = read_address(&set), end = start + read_address(&set);

		if (start < end && debug_file_has_code_at(aranges->debug, start))
			vector_push(ranges, (struct range){ start, end, value });
	}
	return true;
}
