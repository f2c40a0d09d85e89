/** The symbols in an ELF file's .symtab and .dynsym, by ELF address. */
#pragma once

#include "util/elf/elf_file.h"
#include "util/elf/symtab.h"

/** One table of symbols with its strings. It is empty if either is missing or damaged. */
struct elf_symbol_table {
	Elf_Data *symbols;
	const char *strings;
	size_t strings_size;
	Elf_Data *section_numbers;  // those too large for a symbol to hold; or NULL
};

/** @section may be NULL. */
struct elf_symbol_table elf_symbol_table_open(const struct elf_file *file,
					      const struct elf_section *section);

/** Reads the symbol at @index and returns its name, which may be ""; NULL past the end. */
const char *elf_symbol_table_get(const struct elf_symbol_table *table, size_t index,
				 GElf_Sym *symbol);

/** In an object that has not been linked, a symbol's value counts from its section. */
uint64_t elf_symbol_address(const struct elf_file *file, const GElf_Sym *symbol);

/** Reads from a table of relocations with or without addends; false past the end. */
bool elf_relocation_get(Elf_Data *data, int index, GElf_Rela *relocation);

/** Adds the code and data symbols of @file, which is @runtime or its debug file. */
void elf_symbols_read(const struct elf_file *file, const struct elf_file *runtime,
		      struct raw_symbols *symbols);

/** The value of the first symbol called @name, or 0. */
uint64_t elf_symbols_value_of(const struct elf_file *file, const char *name);

/** Adds Arm's mapping symbols ($a, $t, $x and $d), and one for the start of each function. */
void elf_symbols_read_marks(const struct elf_file *file, struct raw_symbols *marks);
