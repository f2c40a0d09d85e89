/** An ELF file with .eh_frame, whose rules and expressions are looked up and followed. */
#include "util/unwind/rule.h"

#include "tests/fuzz/frame/binary.h"
#include "tests/fuzz/frame/fuzz.h"
#include "util/unwind/cfi_check.h"

static const struct arch *arch_of(const struct elf_file *file)
{
	static const char *const names[] = { "x86", "arm", "riscv64", "s390", "ppc64" };

	for (size_t i = 0; file && i < 2 * ARRAY_LEN(names); i++) {
		const struct arch *arch = arch_find(names[i / 2], PERF_SAMPLE_REGS_ABI_32 + i % 2);

		if (arch && arch->elf_machine == file->header.e_machine)
			return arch;
	}
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_file *file = binary_open(data, size);
	const struct arch *arch = arch_of(file);
	Dwarf_CFI *cfi = arch ? cfi_check_open_eh_frame(file) : NULL;
	struct rule rule;

	for (unsigned i = 0; cfi && i < PROBE_COUNT; i++)
		if (cfi_rule(cfi, arch, binary_probe(file, i), &rule, NULL))
			follow_rule(arch, &rule, data, size);
	if (cfi)
		dwarf_cfi_end(cfi);
	elf_file_free(file);
	return 0;
}
