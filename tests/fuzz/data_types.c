/** An ELF file with DWARF, whose variables are read and whose types are walked. */
#include <assert.h>

#include "tests/fuzz/frame/binary.h"
#include "tests/fuzz/frame/fuzz.h"
#include "util/types/spot.h"
#include "util/types/variables.h"

static void probe(struct data_types *types, const struct data_type *type)
{
	AUTO(text_fini) struct text name = { 0 };

	for (int i = 0; type && i < PROBE_COUNT; i++) {
		struct spot spot = { type, 4 * i - 8, i % 3 * UINT64_C(8), i % 4 ? 0 : 8 };

		if (!spot_settle(&spot))
			continue;
		assert(spot.offset >= 0 && spot.type->kind != TYPE_ARRAY);
		spot_add_member(spot, &name);
		type = spot_target(types, spot) ?: type;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_file *file = binary_open(data, size);
	AUTO_VECTOR struct variables variables = { 0 };
	struct die die;
	uint64_t start;

	if (!file)
		return 0;

	struct data_types types = { .index = debug_index_new(file, NULL, NULL, 1) };

	if (debug_index_function(types.index, binary_probe(file, 0), &die))
		variables_read(&die, &variables);
	vector_each(variable, &variables) {
		assert(variable->base <= REGISTER_CFA);
		if (debug_index_read(types.index, variable->die, &die))
			probe(&types, data_type_of(&types, die));
	}
	debug_index_complete(types.index);
	if (debug_index_variable(types.index, UINT64_MAX, false, &die, &start))
		probe(&types, data_type_of(&types, die));
	debug_index_free(types.index);
	data_types_fini(&types);
	elf_file_free(file);
	return 0;
}
