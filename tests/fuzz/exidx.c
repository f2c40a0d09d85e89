/** An ELF file for 32-bit arm, whose unwind rules are looked up and followed. */
#include "util/unwind/rule.h"

#include "tests/fuzz/frame/binary.h"
#include "tests/fuzz/frame/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_file *file = binary_open(data, size);
	struct rule rule;

	for (unsigned i = 0; file && i < PROBE_COUNT; i++)
		if (exidx_rule(file, binary_probe(file, i), &rule))
			follow_rule(arch_find("arm", PERF_SAMPLE_REGS_ABI_32), &rule, data, size);
	elf_file_free(file);
	return 0;
}
