/** What the attributes of a DIE stand for, which is often found in another section. */
#include "util/dwarf/die.h"

#include <dwarf.h>

#include "util/base/leb128.h"

enum {
	MAX_RANGES = 1 << 20  // of one DIE
};

static uint64_t read_word(struct cursor *bytes, unsigned size)
{
	return size == 4 ? cursor_u32(bytes) : cursor_u64(bytes);
}

/** Reads from an array of numbers of @size bytes, which begins at @base. */
static bool read_entry(const struct debug_unit *unit, enum dwarf_section section, uint64_t base,
		       uint64_t index, unsigned size, uint64_t *entry)
{
	struct cursor table = unit->debug->sections.bytes[section];

	cursor_take(&table, base);
	cursor_take(&table, cursor_fit(&table, index, size) * size);
	*entry = read_word(&table, size);
	return !table.overrun;
}

bool die_has(const struct die *die, unsigned name)
{
	for (size_t i = 0; i < die->kind.spec_count; i++)
		if (die->unit->specs.items[die->kind.first_spec + i].name == name)
			return true;
	return false;
}

uint64_t die_number(const struct die *die, unsigned name, uint64_t otherwise)
{
	struct attribute attribute;

	return die_attribute(die, name, &attribute) && !attribute.bytes ? attribute.value
									: otherwise;
}

struct debug_place die_reference(const struct die *die, unsigned name)
{
	struct debug_file *debug = die->unit->debug;
	struct attribute attribute;

	switch (die_attribute(die, name, &attribute) ? attribute.form : 0) {
	case DW_FORM_ref1:
	case DW_FORM_ref2:
	case DW_FORM_ref4:
	case DW_FORM_ref8:
	case DW_FORM_ref_udata:
		return (struct debug_place){ die->unit->offset + attribute.value, debug };
	case DW_FORM_ref_addr:
		return (struct debug_place){ attribute.value, debug };
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_GNU_ref_alt:
		return (struct debug_place){ attribute.value, debug->shared };
	default:
		return (struct debug_place){ 0 };
	}
}

struct debug_place die_origin(const struct die *die)
{
	return die_reference(die, die_has(die, DW_AT_abstract_origin) ? DW_AT_abstract_origin
								      : DW_AT_specification);
}

const char *die_string_or_place(const struct die *die, unsigned name, struct debug_place *place)
{
	const struct debug_unit *unit = die->unit;
	struct attribute attribute;

	*place = (struct debug_place){ 0 };
	switch (die_has(die, name) && die_attribute(die, name, &attribute) ? attribute.form : 0) {
	case DW_FORM_string:
		return (const char *)attribute.bytes;
	case DW_FORM_line_strp:
		return dwarf_sections_string(&unit->debug->sections, DEBUG_LINE_STR,
					     attribute.value);
	case DW_FORM_strp:
		*place = (struct debug_place){ attribute.value, unit->debug };
		break;
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		*place = (struct debug_place){ attribute.value, unit->debug->shared };
		break;
	case DW_FORM_strx:
	case DW_FORM_strx1:
	case DW_FORM_strx2:
	case DW_FORM_strx3:
	case DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		if (read_entry(unit, DEBUG_STR_OFFSETS, unit->str_offsets_base, attribute.value,
			       unit->offset_size, &place->offset))
			place->debug = unit->debug;
		break;
	default:
		break;
	}
	return NULL;
}

const char *die_string(const struct die *die, unsigned name)
{
	struct debug_place place;
	const char *string = die_string_or_place(die, name, &place);

	return place.debug ? dwarf_sections_string(&place.debug->sections, DEBUG_STR, place.offset)
			   : string;
}

static bool indexed_address(const struct debug_unit *unit, uint64_t index, uint64_t *address)
{
	return read_entry(unit, DEBUG_ADDR, unit->addr_base, index, unit->address_size, address);
}

bool attribute_address(const struct debug_unit *unit, struct attribute attribute, uint64_t *address)
{
	switch (attribute.form) {
	case DW_FORM_addr:
		*address = attribute.value;
		return true;
	case DW_FORM_addrx:
	case DW_FORM_addrx1:
	case DW_FORM_addrx2:
	case DW_FORM_addrx3:
	case DW_FORM_addrx4:
	case DW_FORM_GNU_addr_index:
		return indexed_address(unit, attribute.value, address);
	default:
		return false;
	}
}

struct range_list {
	const struct debug_unit *unit;
	struct cursor bytes;
	uint64_t base;
	struct range range;  // the one that was read last; empty if the entry had none
};

/** Before DWARF 5. False at the end of the list. */
static bool read_pair(struct range_list *list)
{
	unsigned size = list->unit->address_size;
	uint64_t start = read_word(&list->bytes, size), end = read_word(&list->bytes, size);

	if (start == (size == 4 ? UINT32_MAX : UINT64_MAX)) {
		list->base = end;
	} else {
		list->range.start = list->base + start;
		list->range.end = list->base + end;
	}
	return start || end;
}

static uint64_t read_indexed(struct range_list *list)
{
	uint64_t address;

	if (!indexed_address(list->unit, leb128_read(&list->bytes, false), &address))
		cursor_fail(&list->bytes);
	return address;
}

static bool read_list_entry(struct range_list *list, unsigned code)
{
	struct cursor *bytes = &list->bytes;
	struct range *range = &list->range;
	unsigned size = list->unit->address_size;

	switch (code) {
	case DW_RLE_base_addressx:
		list->base = read_indexed(list);
		return true;
	case DW_RLE_base_address:
		list->base = read_word(bytes, size);
		return true;
	case DW_RLE_startx_endx:
		range->start = read_indexed(list);
		range->end = read_indexed(list);
		return true;
	case DW_RLE_startx_length:
		range->start = read_indexed(list);
		range->end = range->start + leb128_read(bytes, false);
		return true;
	case DW_RLE_offset_pair:
		range->start = list->base + leb128_read(bytes, false);
		range->end = list->base + leb128_read(bytes, false);
		return true;
	case DW_RLE_start_end:
		range->start = read_word(bytes, size);
		range->end = read_word(bytes, size);
		return true;
	case DW_RLE_start_length:
		range->start = read_word(bytes, size);
		range->end = range->start + leb128_read(bytes, false);
		return true;
	default:
		return false;
	}
}

static void add_range(const struct debug_unit *unit, struct range range,
		      struct range_vector *ranges)
{
	if (range.start < range.end && debug_file_has_code_at(unit->debug, range.start))
		vector_push(ranges, range);
}

static void add_list(const struct debug_unit *unit, struct attribute attribute, uint32_t value,
		     struct range_vector *ranges)
{
	bool is_old = unit->version < 5;
	struct range_list list = {
		.unit = unit,
		.bytes = unit->debug->sections.bytes[is_old ? DEBUG_RANGES : DEBUG_RNGLISTS],
		.base = unit->base_address,
	};

	if (attribute.form == DW_FORM_rnglistx) {
		if (!read_entry(unit, DEBUG_RNGLISTS, unit->rnglists_base, attribute.value,
				unit->offset_size, &attribute.value))
			return;
		cursor_take(&list.bytes, unit->rnglists_base);
	}
	cursor_take(&list.bytes, attribute.value);
	for (int i = 0; i < MAX_RANGES; i++) {
		list.range = (struct range){ .value = value };
		if (!(is_old ? read_pair(&list) : read_list_entry(&list, cursor_u8(&list.bytes))) ||
		    list.bytes.overrun)
			return;
		add_range(unit, list.range, ranges);
	}
}

void die_add_ranges(const struct die *die, uint32_t value, struct range_vector *ranges)
{
	struct range range = { .value = value };
	struct attribute low, high, list;

	if (!die->kind.has_code)
		return;
	if (!die_has(die, DW_AT_high_pc)) {
		if (die_attribute(die, DW_AT_ranges, &list))
			add_list(die->unit, list, value, ranges);
	} else if (die_attribute(die, DW_AT_low_pc, &low) &&
		   die_attribute(die, DW_AT_high_pc, &high) &&
		   attribute_address(die->unit, low, &range.start)) {
		if (!attribute_address(die->unit, high, &range.end))
			range.end = range.start + high.value;
		add_range(die->unit, range, ranges);
	}
}

/** False at the end of the list. Entries that are no location leave @expression as it is. */
static bool read_location(struct range_list *list, struct cursor *expression)
{
	const struct debug_unit *unit = list->unit;
	struct cursor *bytes = &list->bytes;

	if (unit->version < 5 && !unit->debug->is_split) {
		struct cursor first = *bytes;
		uint64_t start = read_word(&first, unit->address_size);

		if (!read_pair(list))
			return false;
		if (start != (unit->address_size == 4 ? UINT32_MAX : UINT64_MAX))
			*expression = cursor_slice(bytes, cursor_u16(bytes));
		return true;
	}

	// The codes are those of ranges, but for one in their midst.
	unsigned code = cursor_u8(bytes);

	if (unit->version < 5 && code == DW_LLE_startx_length) {
		list->range.start = read_indexed(list);
		list->range.end = list->range.start + cursor_u32(bytes);
	} else if (code != DW_LLE_default_location &&
		   !read_list_entry(list, code - (code > DW_LLE_default_location))) {
		return false;
	}
	if (code != DW_LLE_base_addressx && code != DW_LLE_base_address)
		*expression = cursor_slice(bytes, unit->version < 5 ? cursor_u16(bytes)
								    : leb128_read(bytes, false));
	return true;
}

void die_add_locations(const struct die *die, unsigned name, struct locations *locations)
{
	const struct debug_unit *unit = die->unit;
	const struct cursor *sections = unit->debug->sections.bytes;
	struct range_list list = { .unit = unit, .base = unit->base_address };
	struct attribute attribute;

	if (!die_attribute(die, name, &attribute))
		return;
	if (attribute.bytes) {
		vector_push(locations,
			    (struct location){ 0, UINT64_MAX,
					       cursor_over(attribute.bytes, attribute.value,
							   unit->bytes.swap) });
		return;
	}
	list.bytes = sections[unit->version < 5 ? DEBUG_LOC : DEBUG_LOCLISTS];
	if (attribute.form == DW_FORM_loclistx) {
		uint64_t base =
			die_number(&unit->root, DW_AT_loclists_base, 2U * unit->offset_size + 4);

		if (!read_entry(unit, DEBUG_LOCLISTS, base, attribute.value, unit->offset_size,
				&attribute.value))
			return;
		cursor_take(&list.bytes, base);
	}
	cursor_take(&list.bytes, attribute.value);
	for (int i = 0; i < MAX_RANGES; i++) {
		struct cursor expression = { 0 };

		list.range = (struct range){ 0 };
		if (!read_location(&list, &expression) || list.bytes.overrun)
			return;
		if (list.range.start < list.range.end && expression.at)
			vector_push(locations, (struct location){ list.range.start, list.range.end,
								  expression });
	}
}
