#include "util/dwarf/debug_file.h"

#include <dwarf.h>

enum {
	MAX_DIE_REFERENCES = 16,
	MAX_RANGES = 1 << 20,  // of one DIE
};

void debug_file_init(struct debug_file *debug, const struct elf_file *file, unsigned jobs)
{
	*debug = (struct debug_file){ .file = file, .code_start = UINT64_MAX };
	vector_each(section, &file->sections) {
		const GElf_Shdr *header = &section->header;

		if (header->sh_flags & SHF_EXECINSTR) {
			debug->code_start = min_u64(debug->code_start, header->sh_addr);
			debug->code_end =
				max_u64(debug->code_end, header->sh_addr + header->sh_size);
		}
	}
	dwarf_sections_read(&debug->sections, file, "", jobs);
	dwarf_view_init(&debug->view, debug->sections.bytes);
}

void debug_file_fini(struct debug_file *debug)
{
	dwarf_view_fini(&debug->view);
	dwarf_sections_fini(&debug->sections);
}

/** Where in @rnglists the list of a DW_AT_ranges begins, or 0. */
static ptrdiff_t list_offset(struct cursor rnglists, Dwarf_Attribute *attribute)
{
	const uint8_t *start = rnglists.at;
	Dwarf_Word value;

	if (dwarf_formudata(attribute, &value))
		return 0;
	if (dwarf_whatform(attribute) != DW_FORM_rnglistx)
		return (ptrdiff_t)value;

	bool is_64_bit = cursor_u32(&rnglists) == DWARF3_LENGTH_64_BIT;

	cursor_take(&rnglists, is_64_bit ? 16 : 8);  // the rest of the header

	uint64_t table = rnglists.at - start;

	cursor_take(&rnglists, value * (is_64_bit ? 8 : 4));
	value = is_64_bit ? cursor_u64(&rnglists) : cursor_u32(&rnglists);
	return rnglists.overrun ? 0 : (ptrdiff_t)(table + value);
}

bool debug_unit_add_ranges(const struct debug_unit *unit, Dwarf_Die *die, uint32_t value,
			   struct range_vector *ranges)
{
	size_t count_before = ranges->count;
	Dwarf_Addr base = unit->split_base, start, end;
	Dwarf_Attribute attribute;
	bool lacks_base = base && dwarf_attr(die, DW_AT_ranges, &attribute);
	ptrdiff_t next = 0;

	// libdw does not know the skeleton, and so takes 0 for the base, unless it is made to go on
	// with a list rather than begin it. Before DWARF 5 a list can lie at offset 0, which means
	// "begin"; but there every entry counts from the base, so that it can be added afterwards.
	if (lacks_base && cursor_left(&unit->split_rnglists))
		next = list_offset(unit->split_rnglists, &attribute);
	for (int i = 0; i < MAX_RANGES && (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;
	     i++) {
		uint64_t shift = lacks_base && !base ? unit->split_base : 0;

		if (start < end && debug_file_has_code_at(unit->debug, start + shift))
			vector_push(ranges, (struct range){ start + shift, end + shift, value });
	}
	return ranges->count > count_before;
}

uint64_t die_number(Dwarf_Die *die, unsigned name, uint64_t otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? otherwise : value;
}

bool die_follow(Dwarf_Die *die)
{
	Dwarf_Attribute link;
	Dwarf_Die next;

	if (!dwarf_attr(die, DW_AT_abstract_origin, &link) &&
	    !dwarf_attr(die, DW_AT_specification, &link))
		return false;
	// libdw 0.188 looks in the wrong file for the standard form, and in the right one for
	// GNU's.
	if (link.form == DW_FORM_ref_sup4)
		link.form = DW_FORM_GNU_ref_alt;
	if (!dwarf_formref_die(&link, &next))
		return false;
	*die = next;
	return true;
}

Dwarf_Attribute *die_attribute(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute)
{
	Dwarf_Die origin = *die;

	for (int i = 0; i < MAX_DIE_REFERENCES; i++) {
		if (dwarf_attr(&origin, name, attribute))
			return attribute;
		if (!die_follow(&origin))
			break;
	}
	return NULL;
}

const char *die_string(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	const char *string = dwarf_formstring(die_attribute(die, name, &attribute));

	// libdw hands out one that lies in the DIE without having looked for its end.
	if (string && attribute.form == DW_FORM_string &&
	    !dwarf_view_ends_string(attribute.cu, string))
		return NULL;
	return string;
}
