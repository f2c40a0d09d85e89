/** A jitdump, under each kind of clock. Every function is named, and its lines and rules looked up.
 */
#include "util/machine/jitdump.h"

#include <assert.h>

#include "tests/fuzz/frame/fuzz.h"
#include "util/elf/demangle.h"
#include "util/unwind/jit_tables.h"

static void look_up(const struct jitdump *dump, const struct jit_function *function)
{
	const char *file;
	uint32_t line;
	AUTO(jit_tables_fini) struct jit_tables tables = { 0 };
	struct rule rule;

	assert(function->offset + function->size <= dump->bytes.count);
	free(demangle(function->name));
	jit_tables_rule(&tables, dump, arch_find("x86_64", PERF_SAMPLE_REGS_ABI_64),
			function->offset + function->size / 2, &rule);
	for (uint64_t at = 0; at <= function->size; at += function->size / 4 + 1)
		if (jitdump_line(dump, function->offset + at, &file, &line))
			assert(strcmp(file, "\xff") != 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct recording recording = { .path = "/dev/null/perf.data" };
	struct sideband mmap = { .name = fuzz_file(data, size),
				 .head.time_ns = size % 3 * 20 * NS_PER_SECOND };
	struct u64_map reads = { 0 };

	recording.features.time_conversion = (struct time_conversion){
		.counter_is_short = size & 4, .shift = size, .multiplier = size % 5, .mask = 0xffff
	};

	struct jitdump *dump =
		jitdump_new(&recording, &mmap, NULL, (struct jit_roots){ 0 }, &reads);

	vector_each(placement, &dump->placements)
		look_up(dump, &dump->functions.items[placement->function]);
	jitdump_free(dump);
	u64_map_fini(&reads);
	return 0;
}
