/** An ELF file with the table of Go's runtime, in which names and inlined calls are looked up. */
#include "util/elf/go_table.h"

#include <assert.h>

#include "tests/fuzz/frame/binary.h"
#include "tests/fuzz/frame/fuzz.h"

static void look_up(const struct go_table *table, uint64_t address)
{
	struct source_line lines[MAX_INLINE_DEPTH];
	struct symbol symbol;

	if (go_table_symbol(table, address, &symbol))
		assert(address - symbol.start < symbol.size && strlen(symbol.name));
	for (size_t i = go_table_lines(table, address, lines); i-- > 0;)
		assert(strlen(lines[i].file ?: "?") && strlen(lines[i].function ?: "?"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_file *file = binary_open(data, size);
	struct go_table *table = file ? go_table_new(file) : NULL;

	for (unsigned i = 0; table && i < PROBE_COUNT; i++)
		look_up(table, binary_probe(file, i));
	go_table_free(table);
	elf_file_free(file);
	return 0;
}
