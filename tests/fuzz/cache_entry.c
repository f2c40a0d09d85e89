/** The contents of an entry of the disk cache, taken for each kind in turn. */
#include <assert.h>

#include "tests/fuzz/frame/fuzz.h"
#include "util/dwarf/line_store.h"
#include "util/symbols/kallsyms.h"

static void look_up(struct symtab *symtab, uint64_t address)
{
	struct symbol symbol;

	if (symtab_find(symtab, address, &symbol))
		assert(symbol.name && address < symbol.start + symbol.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE void *aligned = memcpy(xcalloc(size, 1), data, size);
	const struct cursor bytes = cursor_over(aligned, size, false);
	AUTO(u64_map_fini) struct u64_map bases = { 0 };
	struct source_line found[MAX_INLINE_DEPTH];

	*u64_map_at(&bases, hash_string("")) = UPPER_HALF;

	struct cursor rest = bytes;
	struct symtab *symtab = symtab_over_program(&rest, bytes, true, NULL, true);
	struct kallsyms *kallsyms = kallsyms_over(bytes, &bases, "");
	struct line_store store = line_store_over(aligned, size);

	for (rest = bytes; cursor_left(&rest) >= sizeof(uint64_t);) {
		uint64_t address = cursor_u64(&rest);

		look_up(symtab, address);
		look_up(kallsyms ? kallsyms_symtab(kallsyms, "") : NULL, address);
		for (size_t i = line_store_get(&store, address, found); i--;) {
			assert(strlen(found[i].function ?: "") <= size);
			assert(!found[i].file || found[i].file - PATH_MD5_SIZE >= (char *)aligned);
		}
	}
	symtab_free(symtab);
	kallsyms_free(kallsyms);
	return 0;
}
