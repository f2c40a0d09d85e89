#include "util/dwarf/die.h"

#include <dwarf.h>

#include "util/base/leb128.h"

enum {
	MAX_SPECS = 1024,  // of one abbreviation; an attribute can take no bytes at all
	ROOT_SIZE = 4096,  // enough for most
	VARIES = -1,
};

static inline int form_size(const struct debug_unit *unit, unsigned form)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_flag:
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sup8:
	case DW_FORM_ref_sig8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return unit->address_size;
	case DW_FORM_ref_addr:
		return unit->version == 2 ? unit->address_size : unit->offset_size;
	case DW_FORM_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_line_strp:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return unit->offset_size;
	default:
		return VARIES;
	}
}

static inline uint64_t read_sized(struct cursor *bytes, unsigned size)
{
	switch (size) {
	case 1:
		return cursor_u8(bytes);
	case 2:
		return cursor_u16(bytes);
	case 3:
		if (bytes->swap == HOST_IS_BIG_ENDIAN) {
			uint64_t low = cursor_u16(bytes);

			return low | (uint64_t)cursor_u8(bytes) << 16;
		} else {
			uint64_t high = cursor_u16(bytes);

			return high << 8 | cursor_u8(bytes);
		}
	case 4:
		return cursor_u32(bytes);
	case 8:
		return cursor_u64(bytes);
	default:
		cursor_take(bytes, size);
		return 0;
	}
}

static struct attribute read_varying(unsigned form, struct cursor *bytes)
{
	struct attribute attribute = { .form = form };

	switch (form) {
	case DW_FORM_sdata:
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		attribute.value = leb128_read(bytes, form == DW_FORM_sdata);
		return attribute;
	case DW_FORM_string:
		attribute.bytes = (const uint8_t *)cursor_string(bytes);
		return attribute;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		attribute.value = leb128_read(bytes, false);
		break;
	case DW_FORM_block1:
		attribute.value = cursor_u8(bytes);
		break;
	case DW_FORM_block2:
		attribute.value = cursor_u16(bytes);
		break;
	case DW_FORM_block4:
		attribute.value = cursor_u32(bytes);
		break;
	default:
		cursor_fail(bytes);
	}
	attribute.bytes = cursor_take(bytes, attribute.value);
	return attribute;
}

static inline struct attribute read_attribute(const struct debug_unit *unit,
					      const struct attribute_spec *spec,
					      struct cursor *bytes)
{
	uint16_t form = spec->form == DW_FORM_indirect ? leb128_read(bytes, false) : spec->form;
	int size = form_size(unit, form);

	if (size == VARIES)
		return read_varying(form, bytes);
	return (struct attribute){ form, size ? read_sized(bytes, size) : (uint64_t)spec->value,
				   NULL };
}

/** Parses one more abbreviation, and returns its code; 0 at the end of the table. */
static uint64_t parse_abbreviation(struct debug_unit *unit)
{
	struct cursor *table = &unit->unparsed;
	uint64_t code = leb128_read(table, false);
	struct abbreviation kind = { .first_spec = (uint32_t)unit->specs.count };

	if (!code)
		cursor_fail(table);
	kind.tag = leb128_read(table, false);
	kind.has_children = cursor_u8(table);
	for (;;) {
		struct attribute_spec spec = { .name = leb128_read(table, false), .value = 1 };

		spec.form = leb128_read(table, false);
		if (!spec.name && !spec.form)
			break;
		if (spec.form == DW_FORM_implicit_const)
			spec.value = (int64_t)leb128_read(table, true);
		if (++kind.spec_count == MAX_SPECS)
			cursor_fail(table);

		int size = form_size(unit, spec.form);

		kind.size = (int16_t)(kind.size == VARIES || size == VARIES ? VARIES
									    : kind.size + size);
		kind.has_sibling |= spec.name == DW_AT_sibling;
		kind.has_code |= spec.name == DW_AT_low_pc || spec.name == DW_AT_ranges;
		vector_push(&unit->specs, spec);
	}
	if (table->overrun || !kind.tag)
		return 0;
	if (code != unit->abbreviations.count + 1 || unit->odd_codes.count)
		*u64_map_at(&unit->odd_codes, code) = unit->abbreviations.count;
	vector_push(&unit->abbreviations, kind);
	return code;
}

static const struct abbreviation *find_abbreviation(struct debug_unit *unit, uint64_t code)
{
	uint64_t position = code <= unit->abbreviations.count - unit->odd_codes.count
				    ? code - 1
				    : u64_map_get(&unit->odd_codes, code, UINT64_MAX);

	if (likely(position != UINT64_MAX))
		return &unit->abbreviations.items[position];
	for (uint64_t parsed; (parsed = parse_abbreviation(unit));)
		if (parsed == code)
			return &vector_last(&unit->abbreviations);
	return NULL;
}

static inline struct cursor rest_of(const struct debug_unit *unit, const uint8_t *at)
{
	return (struct cursor){ at, unit->bytes.end, unit->bytes.swap, false };
}

bool die_read(struct debug_unit *unit, const uint8_t *at, struct die *die)
{
	if (!at)
		return false;

	struct cursor bytes = rest_of(unit, at);
	uint64_t code = leb128_read(&bytes, false);
	const struct abbreviation *kind =
		code ? find_abbreviation(unit, code) : &(struct abbreviation){ 0 };

	if (!kind || bytes.overrun)
		return false;
	*die = (struct die){ unit, at, bytes.at, *kind };
	return true;
}

bool die_read_place(struct debug_unit *unit, struct debug_place place, struct die *die)
{
	uint64_t within = place.offset - unit->offset;

	return place.debug == unit->debug && within < cursor_left(&unit->bytes) &&
	       die_read(unit, unit->bytes.at + within, die) && die->kind.tag;
}

struct debug_place die_place(const struct die *die)
{
	return (struct debug_place){ die->unit->offset + (die->at - die->unit->bytes.at),
				     die->unit->debug };
}

const uint8_t *die_end(const struct die *die)
{
	struct cursor bytes = rest_of(die->unit, die->attributes);

	if (die->kind.size != VARIES)
		cursor_take(&bytes, die->kind.size);
	else
		for (size_t i = 0; i < die->kind.spec_count; i++)
			read_attribute(die->unit, &die->unit->specs.items[die->kind.first_spec + i],
				       &bytes);
	return bytes.overrun ? NULL : bytes.at;
}

bool die_attribute(const struct die *die, unsigned name, struct attribute *attribute)
{
	struct cursor bytes = rest_of(die->unit, die->attributes);

	for (size_t i = 0; i < die->kind.spec_count; i++) {
		const struct attribute_spec *spec =
			&die->unit->specs.items[die->kind.first_spec + i];

		*attribute = read_attribute(die->unit, spec, &bytes);
		if (spec->name == name)
			return !bytes.overrun;
	}
	return false;
}

/** Where @die says that its sibling is, if it does, and that lies ahead; else NULL. */
static const uint8_t *stated_sibling(const struct die *die)
{
	if (!die->kind.has_sibling)
		return NULL;

	const struct debug_unit *unit = die->unit;
	struct debug_place place = die_reference(die, DW_AT_sibling);
	uint64_t within = place.offset - unit->offset;

	return place.debug == unit->debug && within <= cursor_left(&unit->bytes) &&
			       unit->bytes.at + within > die->at
		       ? unit->bytes.at + within
		       : NULL;
}

const uint8_t *die_skip(const struct die *die)
{
	struct die inner = *die;

	for (size_t depth = 0;;) {
		const uint8_t *next = stated_sibling(&inner);

		if (!next) {
			next = die_end(&inner);
			depth += inner.kind.has_children;
			depth -= depth && !inner.kind.tag;
		}
		if (!depth)
			return next;
		if (!die_read(die->unit, next, &inner))
			return NULL;
	}
}

bool die_parent(const struct die *die, struct die *parent)
{
	AUTO_VECTOR VECTOR(const uint8_t *) open = { 0 };
	struct die other = die->unit->root;

	while (other.at < die->at) {
		const uint8_t *next = stated_sibling(&other);

		if (!next || next > die->at) {
			next = die_end(&other);
			if (other.kind.has_children)
				vector_push(&open, other.at);
			open.count -= open.count && !other.kind.tag;
		}
		if (!die_read(die->unit, next, &other))
			return false;
	}
	return other.at == die->at && open.count && die_read(die->unit, vector_last(&open), parent);
}

static bool read_header(struct debug_unit *unit, struct cursor *header)
{
	uint8_t type = DW_UT_compile;

	unit->offset_size = cursor_u32(header) == DWARF3_LENGTH_64_BIT ? 8 : 4;
	cursor_take(header, unit->offset_size == 8 ? 8 : 0);
	unit->version = cursor_u16(header);
	if (unit->version >= 5) {
		type = cursor_u8(header);
		unit->address_size = cursor_u8(header);
	}
	unit->unparsed = unit->debug->sections.bytes[DEBUG_ABBREV];
	cursor_take(&unit->unparsed, read_sized(header, unit->offset_size));
	if (unit->version < 5)
		unit->address_size = cursor_u8(header);
	if (type == DW_UT_skeleton || type == DW_UT_split_compile)
		unit->id = cursor_u64(header);
	if (type == DW_UT_type || type == DW_UT_split_type)
		cursor_take(header, 8 + unit->offset_size);  // its signature and its DIE
	return !header->overrun && unit->version >= 2 && unit->version <= 5 &&
	       (unit->address_size == 4 || unit->address_size == 8);
}

/** A split unit names no bases. Its tables begin after their headers, if they have any. */
static void read_bases(struct debug_unit *unit)
{
	const struct die *root = &unit->root;
	uint64_t header_size = unit->version >= 5 ? 2U * unit->offset_size : 0;
	struct attribute low;

	unit->id = die_number(root, DW_AT_GNU_dwo_id, unit->id);
	unit->addr_base =
		die_number(root, DW_AT_addr_base, die_number(root, DW_AT_GNU_addr_base, 0));
	unit->str_offsets_base = die_number(root, DW_AT_str_offsets_base, header_size);
	unit->rnglists_base = die_number(root, DW_AT_rnglists_base, header_size + 4);
	unit->base_address = unit->debug->split_base;
	if (!unit->debug->is_split && die_attribute(root, DW_AT_low_pc, &low))
		attribute_address(unit, low, &unit->base_address);
}

static bool open_bytes(struct debug_unit *unit, struct debug_file *debug, uint64_t offset,
		       struct cursor bytes)
{
	*unit = (struct debug_unit){ .debug = debug, .offset = offset, .bytes = bytes };
	if (read_header(unit, &bytes) && die_read(unit, bytes.at, &unit->root) &&
	    die_end(&unit->root)) {
		read_bases(unit);
		return true;
	}
	debug_unit_fini(unit);
	return false;
}

bool debug_unit_open(struct debug_unit *unit, struct debug_file *debug, uint64_t offset,
		     struct text *buffer)
{
	return open_bytes(unit, debug, offset,
			  dwarf_sections_unit(&debug->sections, DEBUG_INFO, offset, buffer));
}

bool debug_unit_open_root(struct debug_unit *unit, struct debug_file *debug, uint64_t offset,
			  struct text *buffer)
{
	return open_bytes(unit, debug, offset,
			  dwarf_sections_part(&debug->sections, DEBUG_INFO, offset, ROOT_SIZE,
					      buffer)) ||
	       debug_unit_open(unit, debug, offset, buffer);
}

void debug_unit_fini(struct debug_unit *unit)
{
	vector_fini(&unit->abbreviations);
	u64_map_fini(&unit->odd_codes);
	vector_fini(&unit->specs);
	*unit = (struct debug_unit){ 0 };
}
