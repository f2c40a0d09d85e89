#include "util/dwarf/debug_file.h"

#include <dwarf.h>

enum {
	MAX_LENGTH_SIZE = 12
};

static void find_code(struct debug_file *debug, const struct elf_file *file)
{
	*debug = (struct debug_file){ .code_start = UINT64_MAX };
	vector_each(section, &file->sections) {
		const GElf_Shdr *header = &section->header;

		if (header->sh_flags & SHF_EXECINSTR) {
			debug->code_start = min_u64(debug->code_start, header->sh_addr);
			debug->code_end =
				max_u64(debug->code_end, header->sh_addr + header->sh_size);
		}
	}
}

void debug_file_init(struct debug_file *debug, const struct elf_file *file, unsigned jobs)
{
	find_code(debug, file);
	dwarf_sections_read(&debug->sections, file, jobs);
}

void debug_file_init_whole(struct debug_file *debug, const struct elf_file *file, unsigned jobs)
{
	find_code(debug, file);
	dwarf_sections_read_whole(&debug->sections, file, "", jobs);
}

void debug_file_fini(struct debug_file *debug)
{
	dwarf_sections_fini(&debug->sections);
	vector_fini(&debug->unit_offsets);
}

static void pass_unit(struct debug_file *debug, struct text *buffer)
{
	uint64_t start = vector_last(&debug->unit_offsets);
	struct cursor bytes =
		dwarf_sections_part(&debug->sections, DEBUG_INFO, start, MAX_LENGTH_SIZE, buffer);
	uint64_t size = cursor_u32(&bytes), body = start + 4;

	if (size == DWARF3_LENGTH_64_BIT) {
		size = cursor_u64(&bytes);
		body = start + MAX_LENGTH_SIZE;
	}
	debug->has_all_units = bytes.overrun || body + size <= body;
	if (!debug->has_all_units)
		vector_push(&debug->unit_offsets, body + size);
}

bool debug_file_find_unit(struct debug_file *debug, uint64_t offset, uint64_t *start, uint64_t *end)
{
	AUTO(text_fini) struct text buffer = { 0 };
	struct u64_vector *offsets = &debug->unit_offsets;
	size_t at = 0;

	if (!offsets->count)
		vector_push(offsets, 0);
	while (!debug->has_all_units && vector_last(offsets) <= offset)
		pass_unit(debug, &buffer);
	if (vector_last(offsets) <= offset)
		return false;
	for (size_t left = offsets->count; left > 1; left -= left / 2)
		at += offsets->items[at + left / 2] <= offset ? left / 2 : 0;
	*start = offsets->items[at];
	*end = offsets->items[at + 1];
	return true;
}
