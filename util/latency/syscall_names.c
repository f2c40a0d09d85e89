#include "util/latency/syscall_names.h"

#include <seccomp.h>

#include "util/base/text.h"

enum {
	X32_SYSCALL_BIT = 0x40000000
};

/** 0 if there is none. */
static uint32_t table_of(const char *arch, bool is_32_bit_task)
{
	static const struct {
		const char *prefix;
		uint32_t native, narrow;
	} machines[] = {
		{ "x86_64", SCMP_ARCH_X86_64, SCMP_ARCH_X86 },
		{ "i386", SCMP_ARCH_X86, SCMP_ARCH_X86 },
		{ "i486", SCMP_ARCH_X86, SCMP_ARCH_X86 },
		{ "i586", SCMP_ARCH_X86, SCMP_ARCH_X86 },
		{ "i686", SCMP_ARCH_X86, SCMP_ARCH_X86 },
		{ "aarch64", SCMP_ARCH_AARCH64, SCMP_ARCH_ARM },
		{ "arm64", SCMP_ARCH_AARCH64, SCMP_ARCH_ARM },
		{ "arm", SCMP_ARCH_ARM, SCMP_ARCH_ARM },
		{ "riscv", SCMP_ARCH_RISCV64, 0 },
		{ "s390x", SCMP_ARCH_S390X, SCMP_ARCH_S390 },
		{ "s390", SCMP_ARCH_S390, SCMP_ARCH_S390 },
		{ "ppc64", SCMP_ARCH_PPC64, SCMP_ARCH_PPC },
		{ "ppc", SCMP_ARCH_PPC, SCMP_ARCH_PPC },
		// Its calls are numbered as on every architecture since arm64.
		{ "loongarch64", SCMP_ARCH_AARCH64, 0 },
	};

	for (size_t i = 0; i < ARRAY_LEN(machines); i++)
		if (starts_with(arch, machines[i].prefix))
			return is_32_bit_task ? machines[i].narrow : machines[i].native;
	return 0;
}

const char *syscall_name(const char *arch, bool is_32_bit_task, int32_t number, struct arena *arena)
{
	uint32_t table = table_of(arch ?: "", is_32_bit_task);

	if (number & X32_SYSCALL_BIT && table && starts_with(arch ?: "", "x86_64"))
		table = SCMP_ARCH_X32;

	// To the library, table 0 is this machine's, and negative numbers are calls that one lacks.
	AUTO_FREE char *name =
		table && number >= 0 ? seccomp_syscall_resolve_num_arch(table, number) : NULL;

	return name ? arena_strdup(arena, name) : arena_printf(arena, "%d", number);
}

bool syscall_name_exists(const char *name)
{
	return seccomp_syscall_resolve_name_arch(SCMP_ARCH_X86_64, name) != __NR_SCMP_ERROR;
}
