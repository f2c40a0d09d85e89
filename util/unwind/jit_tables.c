#include "util/unwind/jit_tables.h"

#include "util/unwind/cfi_check.h"

#define SECTION_NAMES "\0.eh_frame\0.shstrtab"

enum {
	TABLE_ADDRESS = 1 << 30,  // any that leaves room for the code before it
	MAX_TABLE_SIZE = 1 << 20,
};

/** Defines wrap_N(), which makes an ELF file of that class in the host's order around a table. */
#define DEFINE_WRAPPER(bits)                                                                       \
	static void wrap_##bits(struct text *file, const struct arch *arch, struct cursor table)   \
	{                                                                                          \
		struct {                                                                           \
			Elf##bits##_Ehdr header;                                                   \
			Elf##bits##_Shdr sections[3];                                              \
			char names[24];                                                            \
		} head = { .names = SECTION_NAMES };                                               \
                                                                                                   \
		head.header = (Elf##bits##_Ehdr){                                                  \
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS##bits,           \
				     HOST_IS_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT }, \
			.e_type = ET_DYN,                                                          \
			.e_machine = arch->elf_machine,                                            \
			.e_version = EV_CURRENT,                                                   \
			.e_shoff = sizeof(head.header),                                            \
			.e_shentsize = sizeof(*head.sections),                                     \
			.e_shnum = ARRAY_LEN(head.sections),                                       \
			.e_shstrndx = 2,                                                           \
		};                                                                                 \
		head.sections[1] = (Elf##bits##_Shdr){ .sh_name = 1,                               \
						       .sh_type = SHT_PROGBITS,                    \
						       .sh_addr = TABLE_ADDRESS,                   \
						       .sh_offset = sizeof(head),                  \
						       .sh_size = cursor_left(&table) };           \
		head.sections[2] = (Elf##bits##_Shdr){                                             \
			.sh_name = sizeof("\0.eh_frame"),                                          \
			.sh_type = SHT_STRTAB,                                                     \
			.sh_offset = sizeof(head.header) + sizeof(head.sections),                  \
			.sh_size = sizeof(SECTION_NAMES),                                          \
		};                                                                                 \
		text_add_bytes(file, &head, sizeof(head));                                         \
		text_add_bytes(file, table.at, cursor_left(&table));                               \
	}

DEFINE_WRAPPER(32)
DEFINE_WRAPPER(64)

/**
 * A table is a CIE and then one FDE, whose 32-bit address counts from itself. That FDE begins with
 * the function, so the distance that the runtime assumed between code and table does not matter.
 */
static uint64_t start_of(struct cursor table)
{
	const uint8_t *first = table.at;

	cursor_take(&table, cursor_u32(&table));
	cursor_take(&table, 8);	 // the FDE's size, and the way back to the CIE

	uint64_t here = TABLE_ADDRESS + (table.at - first);

	return here + (int32_t)cursor_u32(&table);
}

static struct jit_table open_table(const struct arch *arch, struct cursor bytes)
{
	struct jit_table table = { .start = start_of(bytes) };
	AUTO(text_fini) struct text file = { 0 };

	(arch->word_size == 8 ? wrap_64 : wrap_32)(&file, arch, bytes);
	error_free(elf_file_from_memory("", &file, &table.file));
	table.cfi = table.file ? cfi_check_open_eh_frame(table.file) : NULL;
	return table;
}

bool jit_tables_rule(struct jit_tables *tables, const struct jitdump *dump, const struct arch *arch,
		     uint64_t offset, struct rule *rule)
{
	const struct jit_function *function = jitdump_function(dump, offset);
	size_t size = function ? cursor_left(&function->eh_frame) : 0;

	if (!size || size > MAX_TABLE_SIZE || function->eh_frame.swap)
		return false;

	uint32_t number = interner_add(&tables->contents, function->eh_frame.at, size);

	if (number == tables->tables.count)
		vector_push(&tables->tables, open_table(arch, function->eh_frame));

	const struct jit_table *table = &tables->tables.items[number];

	return cfi_rule(table->cfi, arch, table->start + (offset - function->offset), rule, NULL);
}

void jit_tables_fini(struct jit_tables *tables)
{
	vector_each(table, &tables->tables) {
		if (table->cfi)
			dwarf_cfi_end(table->cfi);
		elf_file_free(table->file);
	}
	vector_fini(&tables->tables);
	interner_fini(&tables->contents);
}
