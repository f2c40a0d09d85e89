#include "util/elf/elf_symbols.h"

#include <limits.h>

#include "util/base/cursor.h"
#include "util/base/text.h"
#include "util/elf/implied_sections.h"

enum {
	VERSION_IS_HIDDEN = 0x8000
};

struct elf_symbol_table elf_symbol_table_open(const struct elf_file *file,
					      const struct elf_section *section)
{
	Elf_Data *strings =
		section ? elf_section_data(elf_file_section_at(file, section->header.sh_link))
			: NULL;
	const char *last = strings ? memrchr(strings->d_buf, '\0', strings->d_size) : NULL;

	if (!last)
		return (struct elf_symbol_table){ 0 };

	struct elf_symbol_table table = { elf_section_data(section), strings->d_buf,
					  last - (const char *)strings->d_buf, NULL };

	if (file->sections.count >= SHN_LORESERVE)
		vector_each(other, &file->sections)
			if (other->header.sh_type == SHT_SYMTAB_SHNDX &&
			    elf_file_section_at(file, other->header.sh_link) == section)
				table.section_numbers = elf_section_data(other);
	return table;
}

/** The section of the @symbol at @index, or NULL. */
static const struct elf_section *section_of(const struct elf_file *file,
					    const struct elf_symbol_table *table, size_t index,
					    const GElf_Sym *symbol)
{
	Elf32_Word number = symbol->st_shndx;
	GElf_Sym same;

	if (number == SHN_UNDEF || (number >= SHN_LORESERVE && number != SHN_XINDEX))
		return NULL;
	if (file->has_implied_sections)
		return implied_section_at(file, symbol->st_value);
	if (number == SHN_XINDEX &&
	    !gelf_getsymshndx(table->symbols, table->section_numbers, (int)index, &same, &number))
		return NULL;
	return elf_file_section_at(file, number);
}

const char *elf_symbol_table_get(const struct elf_symbol_table *table, size_t index,
				 GElf_Sym *symbol)
{
	if (index > INT_MAX || !gelf_getsym(table->symbols, (int)index, symbol))
		return NULL;
	return symbol->st_name && symbol->st_name < table->strings_size
		       ? table->strings + symbol->st_name
		       : "";
}

uint64_t elf_symbol_address(const struct elf_file *file, const GElf_Sym *symbol)
{
	const struct elf_section *section = elf_file_section_at(file, symbol->st_shndx);

	return symbol->st_value +
	       (file->header.e_type == ET_REL && section ? section->header.sh_addr : 0);
}

bool elf_relocation_get(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

/** Assemblers mark where code of each kind and data begin with names such as $x and $d.1. */
static bool is_mapping_symbol(uint16_t machine, const char *name)
{
	if (machine == EM_RISCV)
		return starts_with(name, "$x") || starts_with(name, "$d") ||
		       starts_with(name, ".L");
	return (machine == EM_ARM || machine == EM_AARCH64) && name[0] == '$' && name[1] &&
	       strchr("adtx", name[1]) && (!name[2] || name[2] == '.');
}

static bool names_code_or_data(const GElf_Sym *symbol, const char *name,
			       const struct elf_section *section)
{
	int visibility = GELF_ST_VISIBILITY(symbol->st_other);
	bool is_hidden = visibility == STV_HIDDEN || visibility == STV_INTERNAL;

	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return true;
	case STT_NOTYPE:
		// annobin leaves hidden marks, such as .annobin_init.c_end, all over the code.
		if (section->header.sh_flags & SHF_EXECINSTR)
			return !is_hidden || !strchr(name, '.');
		return !is_hidden &&
		       (strstr(section->name, "text") || strstr(section->name, "data"));
	default:
		return false;
	}
}

static uint8_t merit_of(const GElf_Sym *symbol)
{
	int binding = GELF_ST_BIND(symbol->st_info);

	return (GELF_ST_TYPE(symbol->st_info) != STT_NOTYPE ? MERIT_TYPED : 0) |
	       (binding != STB_WEAK ? MERIT_NOT_WEAK : 0) |
	       (binding == STB_GLOBAL ? MERIT_GLOBAL : 0);
}

static struct raw_symbol convert(const struct elf_file *file, const GElf_Sym *symbol,
				 const GElf_Shdr *section)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	bool is_object =
		type == STT_OBJECT || (type == STT_NOTYPE && !(section->sh_flags & SHF_EXECINSTR));
	uint64_t thumb_bit = file->header.e_machine == EM_ARM && !is_object;
	uint64_t start = elf_symbol_address(file, symbol) & ~thumb_bit;

	return (struct raw_symbol){
		.start = start,
		.end = symbol->st_size ? start + symbol->st_size
				       : section->sh_addr + section->sh_size,
		.merit = merit_of(symbol),
		.is_unsized = !symbol->st_size,
		.is_object = is_object,
		.is_indirect = type == STT_GNU_IFUNC,
	};
}

/** Linkers and LTO name objects of their own making, which differ from build to build. */
static const char *source_unit(const char *name)
{
	return strchr(name, '.') && !ends_with(name, ".o") && !strstr(name, "-cgu.") ? name : NULL;
}

static void read_table(const struct elf_file *file, const char *table_name, uint8_t source,
		       struct raw_symbols *symbols)
{
	struct elf_symbol_table table =
		elf_symbol_table_open(file, elf_file_section(file, table_name));
	Elf_Data *versions =
		source ? elf_section_data(elf_file_section(file, ".gnu.version")) : NULL;
	const char *name, *unit = NULL;
	bool is_linkers = false;  // GNU ld lists what it made local under a file with no name
	GElf_Versym version;
	GElf_Sym symbol;

	if (table.symbols)
		vector_reserve(symbols, symbols->count + table.symbols->d_size / sizeof(Elf32_Sym));
	for (size_t i = 0; (name = elf_symbol_table_get(&table, i, &symbol)); i++) {
		const struct elf_section *section = section_of(file, &table, i, &symbol);

		if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) {
			unit = source_unit(name);
			is_linkers = !*name;
		}
		if (!section || !(section->header.sh_flags & SHF_ALLOC) || !symbol.st_name ||
		    !names_code_or_data(&symbol, name, section) ||
		    is_mapping_symbol(file->header.e_machine, name))
			continue;

		struct raw_symbol raw = convert(file, &symbol, &section->header);

		raw.name = name;
		raw.source = source;
		// A hidden symbol was made local by the linker, and may follow any file's name.
		if (GELF_ST_BIND(symbol.st_info) == STB_LOCAL &&
		    GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT) {
			raw.unit = unit;
			raw.is_private = !is_linkers;
		}
		raw.is_outdated = versions && gelf_getversym(versions, (int)i, &version) &&
				  (version & VERSION_IS_HIDDEN);
		// A marker at the end of a section, such as _etext, names nothing.
		if (raw.end > raw.start)
			vector_push(symbols, raw);
	}
}

/** In the first ppc64 ABI a function's symbol is that of a descriptor, which points to the code. */
static void follow_descriptors(const struct elf_file *runtime, struct raw_symbols *symbols)
{
	const struct elf_section *section = elf_file_section(runtime, ".opd");
	const Elf_Data *descriptors = elf_section_data(section);

	if (!descriptors)
		return;
	vector_each(symbol, symbols) {
		struct cursor cursor =
			cursor_over(descriptors->d_buf, descriptors->d_size, runtime->swap);

		cursor_take(&cursor, symbol->start - section->header.sh_addr);

		uint64_t code = cursor_u64(&cursor);

		if (code && !symbol->is_object) {
			symbol->end += code - symbol->start;
			symbol->start = code;
		}
	}
}

void elf_symbols_read(const struct elf_file *file, const struct elf_file *runtime,
		      struct raw_symbols *symbols)
{
	read_table(file, ".symtab", 0, symbols);
	read_table(file, ".dynsym", 1, symbols);
	if (runtime->header.e_machine == EM_PPC64)
		follow_descriptors(runtime, symbols);
}

void elf_symbols_read_marks(const struct elf_file *file, struct raw_symbols *marks)
{
	struct elf_symbol_table table = elf_symbol_table_open(
		file, elf_file_section(file, ".symtab") ?: elf_file_section(file, ".dynsym"));
	const char *name;
	GElf_Sym symbol;

	for (size_t i = 0; (name = elf_symbol_table_get(&table, i, &symbol)); i++) {
		const struct elf_section *section = section_of(file, &table, i, &symbol);
		bool is_mark = is_mapping_symbol(file->header.e_machine, name);
		int type = GELF_ST_TYPE(symbol.st_info);

		if (!section || !(section->header.sh_flags & SHF_EXECINSTR) ||
		    !(is_mark || type == STT_FUNC || type == STT_GNU_IFUNC))
			continue;

		// The symbol of a Thumb function has bit 0 set.
		uint64_t thumb_bit = is_mark ? 0 : symbol.st_value & 1;

		vector_push(marks, (struct raw_symbol){
					   .start = elf_symbol_address(file, &symbol) - thumb_bit,
					   .end = section->header.sh_addr + section->header.sh_size,
					   .name = is_mark     ? name
						   : thumb_bit ? "$t"
							       : "$a",
					   .merit = is_mark ? MERIT_TYPED : 0,
					   .source = is_mark,
					   .is_unsized = true,
				   });
	}
}

uint64_t elf_symbols_value_of(const struct elf_file *file, const char *name)
{
	struct elf_symbol_table table =
		elf_symbol_table_open(file, elf_file_section(file, ".symtab"));
	const char *other;
	GElf_Sym symbol;

	for (size_t i = 0; (other = elf_symbol_table_get(&table, i, &symbol)); i++)
		if (!strcmp(other, name))
			return symbol.st_value;
	return 0;
}
