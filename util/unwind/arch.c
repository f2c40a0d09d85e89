#include "util/unwind/arch.h"

#include <elf.h>
#include <linux/perf_event.h>

#include "util/base/text.h"

// clang-format off
static const struct arch x86_64 = {
	.elf_machine = EM_X86_64, .word_size = 8,
	.pc = 16, .sp = 7, .link = REGISTER_NONE, .fp = 6,
	.runs = { { 0, 0, 1 }, { 1, 3, 1 }, { 2, 2, 1 }, { 3, 1, 1 }, { 4, 4, 4 }, { 8, 16, 1 },
		  { 16, 8, 8 } },
};

static const struct arch x86_32 = {
	.elf_machine = EM_386, .word_size = 4,
	.pc = 8, .sp = 4, .link = REGISTER_NONE, .fp = 5,
	.runs = { { 0, 0, 1 }, { 1, 3, 1 }, { 2, 1, 2 }, { 4, 6, 2 }, { 6, 5, 1 }, { 7, 4, 1 },
		  { 8, 8, 1 } },
};

static const struct arch aarch64 = {
	.elf_machine = EM_AARCH64, .word_size = 8,
	.pc = REGISTER_PC, .sp = 31, .link = 30, .fp = 29, .record_floats = true,
	.extra_column = 46,  // the length of SVE vectors, by which frames that hold them are sized
	.signs_returns = true,
	.runs = { { 0, 0, 32 }, { 32, REGISTER_PC, 1 }, { 46, REGISTER_EXTRA, 1 } },
	.signal_layouts = { { .pc_at = 568, .run_at = 312, .first = 0, .count = 32 } },
};

static const struct arch arm = {
	.elf_machine = EM_ARM, .word_size = 4,
	.pc = 15, .sp = 13, .link = 14, .fp = REGISTER_NONE, .has_thumb = true,
	.runs = { { 0, 0, 16 }, { 32, 15, 1 } },  // a 64-bit kernel gives the pc as its own
};

static const struct arch riscv64 = {
	.elf_machine = EM_RISCV, .word_size = 8,
	.pc = REGISTER_PC, .sp = 2, .link = 1, .fp = 8, .record_at = -16,
	.runs = { { 0, REGISTER_PC, 1 }, { 1, 1, 31 } },
	.signal_layouts = { { .pc_at = 304, .run_at = 312, .first = 1, .count = 31 } },
};

static const struct arch s390x = {
	.elf_machine = EM_S390, .word_size = 8,
	.pc = REGISTER_PC, .sp = 15, .link = 14, .fp = REGISTER_NONE, .cfa_above_sp = 160,
	// Leaf functions park general registers in the first eight floating-point ones.
	.runs = { { 0, 0, 17 }, { 17, 20, 1 }, { 18, 17, 1 }, { 19, 21, 1 }, { 20, 18, 1 },
		  { 21, 22, 1 }, { 22, 19, 1 }, { 23, 23, 1 }, { 33, REGISTER_PC, 1 } },
	// With SA_SIGINFO, and without.
	.signal_layouts = { { .pc_at = 344, .run_at = 352, .first = 0, .count = 16 },
			    { .pc_at = 184, .run_at = 192, .first = 0, .count = 16 } },
};

static const struct arch ppc64 = {
	.elf_machine = EM_PPC64, .word_size = 8,
	.pc = REGISTER_PC, .sp = 1, .link = REGISTER_EXTRA, .fp = REGISTER_NONE, .extra_column = 65,
	.runs = { { 0, 0, 32 }, { 32, REGISTER_PC, 1 }, { 36, REGISTER_EXTRA, 1 } },
};
// clang-format on

const struct arch *arch_find(const char *name, uint64_t abi)
{
	static const struct {
		const char *prefix;
		const struct arch *narrow, *wide;
	} machines[] = {
		{ "x86", &x86_32, &x86_64 },  { "i386", &x86_32, &x86_64 },
		{ "i486", &x86_32, &x86_64 }, { "i586", &x86_32, &x86_64 },
		{ "i686", &x86_32, &x86_64 }, { "aarch64", &arm, &aarch64 },
		{ "arm", &arm, &aarch64 },    { "riscv64", NULL, &riscv64 },
		{ "s390", NULL, &s390x },     { "ppc64", NULL, &ppc64 },
	};

	for (size_t i = 0; i < ARRAY_LEN(machines); i++)
		if (starts_with(name, machines[i].prefix))
			return abi == PERF_SAMPLE_REGS_ABI_32 ? machines[i].narrow
							      : machines[i].wide;
	return NULL;
}
