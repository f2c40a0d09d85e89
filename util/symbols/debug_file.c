#include "util/symbols/debug_file.h"

#include <libdeflate.h>

#include "util/base/text.h"

enum {
	MAX_DEFLATE_RATIO = 1032,
	MAX_RANGES = 1 << 20,  // of one DIE
};

static bool is_unused(const char *section_name)
{
	static const char *const prefixes[] = { ".debug_loc", ".debug_mac", ".debug_pub",
						".debug_aranges" };

	for (size_t i = 0; i < ARRAY_LEN(prefixes); i++)
		if (starts_with(section_name, prefixes[i]))
			return true;
	return false;
}

static bool inflate_section(struct debug_file *debug, const struct elf_section *section)
{
	Elf_Data *data = elf_section_data(section);
	size_t skipped = gelf_fsize(debug->file->elf, ELF_T_CHDR, 1, EV_CURRENT);
	GElf_Chdr header;

	if (!data || !gelf_getchdr(section->handle, &header) ||
	    header.ch_type != ELFCOMPRESS_ZLIB || header.ch_size / MAX_DEFLATE_RATIO > data->d_size)
		return false;

	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	void *bytes = malloc(header.ch_size);
	bool is_sound = inflater && bytes &&
			libdeflate_zlib_decompress(inflater, (char *)data->d_buf + skipped,
						   data->d_size - skipped, bytes, header.ch_size,
						   NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	if (!is_sound) {
		free(bytes);
		return false;
	}
	vector_push(&debug->inflated, bytes);
	data->d_buf = bytes;
	data->d_size = header.ch_size;
	data->d_type = ELF_T_BYTE;
	return true;
}

/**
 * libdw would inflate every section with zlib, which takes most of a short run. So it is shown
 * those that are needed already inflated, and the others as empty.
 */
static void prepare_section(struct debug_file *debug, const struct elf_section *section)
{
	GElf_Shdr header = section->header;

	if (!(header.sh_flags & SHF_COMPRESSED) || !starts_with(section->name, ".debug_"))
		return;
	if (!is_unused(section->name) && inflate_section(debug, section))
		header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	else
		header.sh_type = SHT_NOBITS;
	gelf_update_shdr(section->handle, &header);
}

void debug_file_init(struct debug_file *debug, const struct elf_file *file)
{
	*debug = (struct debug_file){ .file = file, .code_start = UINT64_MAX };
	vector_each(section, &file->sections) {
		const GElf_Shdr *header = &section->header;

		prepare_section(debug, section);
		if (header->sh_flags & SHF_EXECINSTR) {
			debug->code_start = min_u64(debug->code_start, header->sh_addr);
			debug->code_end =
				max_u64(debug->code_end, header->sh_addr + header->sh_size);
		}
	}
	debug->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

void debug_file_fini(struct debug_file *debug)
{
	dwarf_end(debug->dwarf);
	vector_each(bytes, &debug->inflated)
		free(*bytes);
	vector_fini(&debug->inflated);
}

bool debug_file_add_ranges(const struct debug_file *debug, Dwarf_Die *die, uint32_t value,
			   struct range_vector *ranges)
{
	size_t count_before = ranges->count;
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	for (int i = 0; i < MAX_RANGES && (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;
	     i++)
		if (start < end && debug_file_has_code_at(debug, start))
			vector_push(ranges, (struct range){ start, end, value });
	return ranges->count > count_before;
}

uint64_t die_number(Dwarf_Die *die, unsigned name, uint64_t otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? otherwise : value;
}
