/** A kallsyms file. The address, module and name of each line are looked up in it. */
#include "util/symbols/kallsyms.h"

#include <assert.h>

#include "tests/fuzz/frame/fuzz.h"
#include "util/system/file.h"

static void look_up(const struct kallsyms *kallsyms, const char *line)
{
	const char *tab = strchr(line, '\t'), *space = strrchr(line, ' ');
	const char *module = tab ? tab + 1 : "";
	uint64_t address = strtoull(line, NULL, 16);
	struct symbol symbol;

	if (symtab_find(kallsyms_symtab(kallsyms, module), address, &symbol))
		assert(address - symbol.start < symbol.size && !strchr(symbol.name, '\n'));
	assert(!kallsyms_first_code(kallsyms, module) || kallsyms_symtab(kallsyms, module));
	kallsyms_address_of(kallsyms, space ? space + 1 : line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *lines = xstrndup((const char *)data, size);
	struct text text = { 0 };
	struct kallsyms *kallsyms = NULL;
	char *rest = lines, *line;

	text_add_bytes(&text, data, size);
	error_free(kallsyms_parse(&text, &kallsyms));
	for (int i = 0; kallsyms && i < 32 && (line = file_next_line(&rest)); i++)
		look_up(kallsyms, line);
	kallsyms_free(kallsyms);
	return 0;
}
