/** An ELF file, with or without section headers, in which symbols and functions are looked up. */
#include "util/elf/function_bounds.h"

#include <assert.h>

#include "tests/fuzz/frame/binary.h"
#include "tests/fuzz/frame/fuzz.h"
#include "util/elf/elf_symbols.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_file *file = binary_open(data, size);
	struct raw_symbols symbols = { 0 };
	struct symbol symbol;

	if (!file)
		return 0;
	elf_symbols_read(file, file, &symbols);

	struct function_bounds *bounds = function_bounds_new(file);
	struct symtab *symtab = symtab_new_of_program(&symbols, true, bounds, true);

	for (unsigned i = 0; i < PROBE_COUNT; i++) {
		uint64_t address = binary_probe(file, i);

		if (symtab_find(symtab, address, &symbol))
			assert(address - symbol.start < symbol.size);
		if (function_bounds_symbol(bounds, address, &symbol))
			assert(address - symbol.start < symbol.size &&
			       is_made_up_name(symbol.name, symbol.start));
	}
	symtab_free(symtab);
	elf_file_free(file);
	return 0;
}
