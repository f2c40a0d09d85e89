#include "util/elf/implied_sections.h"

#include "util/elf/elf_memory.h"

/** The value of the first entry of the dynamic segment that has @tag, or 0. */
static uint64_t dynamic_value(const struct elf_file *file, int64_t tag)
{
	GElf_Phdr segment;
	GElf_Dyn entry;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_DYNAMIC)
			continue;

		Elf_Data *data = elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset,
						      segment.p_filesz, ELF_T_DYN);

		for (int j = 0; gelf_getdyn(data, j, &entry) && entry.d_tag != DT_NULL; j++)
			if (entry.d_tag == tag)
				return entry.d_un.d_val;
		break;
	}
	return 0;
}

/** Only a hash table tells: GNU's by the end of its last chain, whose entry is odd. */
static uint64_t count_symbols(const struct elf_memory *memory)
{
	uint64_t gnu = dynamic_value(memory->file, DT_GNU_HASH), last = 0;
	uint64_t old = dynamic_value(memory->file, DT_HASH);

	if (!gnu)
		return old ? elf_memory_u32(memory, old + sizeof(uint32_t)) : 0;

	struct cursor table = elf_memory_at(memory, gnu);
	uint64_t buckets = cursor_u32(&table), first = cursor_u32(&table);
	uint64_t filter_words = cursor_u32(&table);

	cursor_take(&table, sizeof(uint32_t) + filter_words * memory->pointer_size);
	while (buckets-- && !table.overrun)
		last = max_u64(last, cursor_u32(&table));
	if (last < first)
		return 0;
	cursor_take(&table, (last - first) * sizeof(uint32_t));
	while (!(cursor_u32(&table) & 1) && !table.overrun)
		last++;
	return table.overrun ? 0 : last + 1;
}

static void add(struct elf_file *file, const struct elf_memory *memory, const char *name,
		Elf_Type type, GElf_Shdr header)
{
	struct cursor bytes = elf_memory_at(memory, header.sh_addr);
	struct elf_section section = { .name = name, .header = header };

	if (!bytes.overrun)
		section.implied_data =
			elf_getdata_rawchunk(file->elf, bytes.at - memory->bytes.at,
					     min_u64(header.sh_size, cursor_left(&bytes)), type);
	vector_push(&file->sections, section);
}

void implied_sections_add(struct elf_file *file)
{
	AUTO(elf_memory_fini) struct elf_memory memory;

	elf_memory_init(&memory, file);
	file->has_implied_sections = true;
	vector_push(&file->sections, (struct elf_section){ .name = "" });
	vector_each(segment, &file->segments) {
		bool is_code = segment->p_flags & PF_X;

		add(file, &memory, is_code ? ".text" : ".data", ELF_T_BYTE,
		    (GElf_Shdr){ .sh_type = SHT_PROGBITS,
				 .sh_flags = SHF_ALLOC | (is_code ? SHF_EXECINSTR : 0),
				 .sh_addr = segment->p_vaddr,
				 .sh_size = segment->p_memsz });
	}

	uint64_t count = count_symbols(&memory), versions = dynamic_value(file, DT_VERSYM);

	if (!count)
		return;
	add(file, &memory, ".dynsym", ELF_T_SYM,
	    (GElf_Shdr){ .sh_type = SHT_DYNSYM,
			 .sh_addr = dynamic_value(file, DT_SYMTAB),
			 .sh_size = gelf_fsize(file->elf, ELF_T_SYM, count, EV_CURRENT),
			 .sh_link = (GElf_Word)file->sections.count + 1 });
	add(file, &memory, ".dynstr", ELF_T_BYTE,
	    (GElf_Shdr){ .sh_type = SHT_STRTAB,
			 .sh_addr = dynamic_value(file, DT_STRTAB),
			 .sh_size = dynamic_value(file, DT_STRSZ) });
	if (versions)
		add(file, &memory, ".gnu.version", ELF_T_HALF,
		    (GElf_Shdr){ .sh_type = SHT_GNU_versym,
				 .sh_addr = versions,
				 .sh_size = count * sizeof(GElf_Versym) });
}

const struct elf_section *implied_section_at(const struct elf_file *file, uint64_t address)
{
	vector_each(section, &file->sections)
		if ((section->header.sh_flags & SHF_ALLOC) &&
		    address - section->header.sh_addr < section->header.sh_size)
			return section;
	return NULL;
}
