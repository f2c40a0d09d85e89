#include "util/elf/elf_memory.h"

void elf_memory_init(struct elf_memory *memory, const struct elf_file *file)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);

	*memory = (struct elf_memory){
		.file = file,
		.bytes = cursor_over(bytes, size, file->swap),
		.pointer_size = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
	};
}

void elf_memory_fini(struct elf_memory *memory)
{
	u64_map_fini(&memory->relocated);
}

void elf_memory_relocate(struct elf_memory *memory)
{
	Elf_Data *data = elf_section_data(elf_file_section(memory->file, ".rela.dyn"));
	GElf_Rela entry;

	for (int i = 0; data && gelf_getrela(data, i, &entry); i++)
		if (!GELF_R_SYM(entry.r_info))
			*u64_map_at(&memory->relocated, entry.r_offset) = entry.r_addend;
}

struct cursor elf_memory_at(const struct elf_memory *memory, uint64_t address)
{
	vector_each(segment, &memory->file->segments) {
		uint64_t within = address - segment->p_vaddr;
		struct cursor bytes = memory->bytes;

		if (within >= segment->p_filesz)
			continue;
		cursor_take(&bytes, segment->p_offset);
		cursor_take(&bytes, within);
		return cursor_slice(&bytes, segment->p_filesz - within);
	}
	return (struct cursor){ .overrun = true };
}

uint32_t elf_memory_u32(const struct elf_memory *memory, uint64_t address)
{
	struct cursor bytes = elf_memory_at(memory, address);

	return cursor_u32(&bytes);
}

uint64_t elf_memory_pointer(const struct elf_memory *memory, uint64_t address)
{
	struct cursor bytes = elf_memory_at(memory, address);

	return u64_map_get(&memory->relocated, address,
			   memory->pointer_size == 8 ? cursor_u64(&bytes) : cursor_u32(&bytes));
}
