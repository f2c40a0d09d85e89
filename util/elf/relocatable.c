#include "util/elf/relocatable.h"

#include "util/base/text.h"
#include "util/elf/elf_symbols.h"

#define OUT_OF_REACH UINT64_C(0x40000000)

enum {
	// Newer than the elf.h of some systems.
	RISCV_SET_ULEB128 = 60,
	RISCV_SUB_ULEB128 = 61,
};

/** The kernel grows these as it loads a module, so nothing says where later sections lie. */
static bool is_resized(const struct elf_section *section)
{
	return !strcmp(section->name, ".plt") || !strcmp(section->name, ".plt.idx") ||
	       !strcmp(section->name, ".text.ftrace_trampoline") ||
	       !strcmp(section->name, ".stubs");
}

static void place(GElf_Shdr *header, uint64_t *next)
{
	uint64_t alignment = max_u64(header->sh_addralign, 1);

	header->sh_addr = *next + (alignment - *next % alignment) % alignment;
	*next = header->sh_addr + header->sh_size;
}

void relocatable_place_sections(struct elf_file *file)
{
	uint64_t next_code = MODULE_BASE, next_other = OUT_OF_REACH;
	bool is_known = true;

	vector_each(section, &file->sections) {
		GElf_Shdr *header = &section->header;
		bool stays =
			(header->sh_flags & SHF_EXECINSTR) && !starts_with(section->name, ".init");

		header->sh_addr = 0;
		if (!(header->sh_flags & SHF_ALLOC))
			continue;
		is_known &= !(stays && is_resized(section));
		place(header, stays && is_known ? &next_code : &next_other);
	}
}

bool relocatable_has_code(const struct elf_file *file)
{
	vector_each(section, &file->sections)
		if (section->header.sh_addr == MODULE_BASE && section->header.sh_size)
			return file->header.e_type == ET_REL;
	return false;
}

enum operation {
	SET,
	ADD,
	SUBTRACT,
};

/** The relocations that compilers put in DWARF. */
static const struct kind {
	uint16_t machine, type;
	uint8_t bits;  // 0 for an unsigned LEB128
	enum operation operation;
} kinds[] = {
	{ EM_X86_64, R_X86_64_32, 32, SET },
	{ EM_X86_64, R_X86_64_64, 64, SET },
	{ EM_386, R_386_32, 32, SET },
	{ EM_AARCH64, R_AARCH64_ABS32, 32, SET },
	{ EM_AARCH64, R_AARCH64_ABS64, 64, SET },
	{ EM_ARM, R_ARM_ABS32, 32, SET },
	{ EM_S390, R_390_32, 32, SET },
	{ EM_S390, R_390_64, 64, SET },
	{ EM_PPC, R_PPC_ADDR32, 32, SET },
	{ EM_PPC64, R_PPC64_ADDR32, 32, SET },
	{ EM_PPC64, R_PPC64_ADDR64, 64, SET },
	// A RISC-V linker may shorten code, so even distances are left to it.
	{ EM_RISCV, R_RISCV_32, 32, SET },
	{ EM_RISCV, R_RISCV_64, 64, SET },
	{ EM_RISCV, R_RISCV_ADD8, 8, ADD },
	{ EM_RISCV, R_RISCV_ADD16, 16, ADD },
	{ EM_RISCV, R_RISCV_ADD32, 32, ADD },
	{ EM_RISCV, R_RISCV_ADD64, 64, ADD },
	{ EM_RISCV, R_RISCV_SUB8, 8, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB16, 16, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB32, 32, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB64, 64, SUBTRACT },
	{ EM_RISCV, RISCV_SET_ULEB128, 0, SET },
	{ EM_RISCV, RISCV_SUB_ULEB128, 0, SUBTRACT },
};

static const struct kind *kind_of(uint16_t machine, uint64_t type)
{
	for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
		if (kinds[i].machine == machine && kinds[i].type == type)
			return &kinds[i];
	return NULL;
}

/** A number in a section: @size bytes, each of which holds @digit_bits of it. */
struct blank {
	uint8_t *bytes;
	size_t size;
	unsigned digit_bits;
	bool is_big_endian;
};

static uint8_t *digit_at(const struct blank *blank, size_t place)
{
	return &blank->bytes[blank->is_big_endian ? blank->size - 1 - place : place];
}

static uint64_t blank_read(const struct blank *blank)
{
	uint64_t value = 0;

	for (size_t i = blank->size; i-- > 0;)
		value = value << blank->digit_bits |
			bits_at(*digit_at(blank, i), 0, blank->digit_bits);
	return value;
}

static void blank_write(const struct blank *blank, uint64_t value)
{
	unsigned mask = (1U << blank->digit_bits) - 1;

	for (size_t i = 0; i < blank->size; i++, value >>= blank->digit_bits)
		*digit_at(blank, i) = (*digit_at(blank, i) & ~mask) | (value & mask);
}

static struct blank blank_at(const struct elf_file *file, const struct kind *kind, uint8_t *bytes,
			     size_t room)
{
	const size_t max_leb128_size = 10;
	size_t size = 1;

	if (kind->bits)
		return (struct blank){ bytes, kind->bits / 8, 8, file->swap != HOST_IS_BIG_ENDIAN };
	while (size < min_u64(room, max_leb128_size) && (bytes[size - 1] & 0x80))
		size++;
	return (struct blank){ bytes, size, 7, false };
}

static void apply(const struct elf_file *file, const struct elf_section *relocations,
		  uint8_t *bytes, size_t size)
{
	struct elf_symbol_table table =
		elf_symbol_table_open(file, elf_file_section_at(file, relocations->header.sh_link));
	Elf_Data *data = elf_section_data(relocations);
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = 0; data && elf_relocation_get(data, i, &relocation); i++) {
		const struct kind *kind =
			kind_of(file->header.e_machine, GELF_R_TYPE(relocation.r_info));

		if (!kind || relocation.r_offset >= size ||
		    !elf_symbol_table_get(&table, GELF_R_SYM(relocation.r_info), &symbol))
			continue;

		size_t room = size - relocation.r_offset;
		struct blank blank = blank_at(file, kind, bytes + relocation.r_offset, room);
		uint64_t value = elf_symbol_address(file, &symbol) + relocation.r_addend;
		// A table without addends leaves them in the blanks.
		bool keeps = kind->operation != SET || data->d_type == ELF_T_REL;

		if (blank.size <= room)
			blank_write(&blank, (keeps ? blank_read(&blank) : 0) +
						    (kind->operation == SUBTRACT ? -value : value));
	}
}

void relocatable_fill(const struct elf_file *file, const struct elf_section *section,
		      struct cursor *bytes, void **owned)
{
	size_t size = cursor_left(bytes);

	if (file->header.e_type != ET_REL || !size)
		return;
	vector_each(table, &file->sections) {
		if ((table->header.sh_type != SHT_RELA && table->header.sh_type != SHT_REL) ||
		    elf_file_section_at(file, table->header.sh_info) != section)
			continue;
		if (!*owned)
			*owned = memcpy(xmalloc(size), bytes->at, size);
		*bytes = cursor_over(*owned, size, bytes->swap);
		apply(file, table, *owned, size);
		return;
	}
}
