#include "util/latency/syscall_names.h"

#include <seccomp.h>

#include "util/base/text.h"

enum {
	X32_SYSCALL_BIT = 0x40000000
};

// Calls that Debian 12's libseccomp lacks, or may. From 424 on, architectures share their numbers.
static const struct recent_call {
	int32_t number;
	const char *name;
	uint32_t only_in;  // a table, or 0 for all
} recent_calls[] = {
	{ 335, "uretprobe", SCMP_ARCH_X86_64 },
	{ 336, "uprobe", SCMP_ARCH_X86_64 },
	{ 451, "cachestat", 0 },
	{ 452, "fchmodat2", 0 },
	{ 453, "map_shadow_stack", 0 },
	{ 454, "futex_wake", 0 },
	{ 455, "futex_wait", 0 },
	{ 456, "futex_requeue", 0 },
	{ 457, "statmount", 0 },
	{ 458, "listmount", 0 },
	{ 459, "lsm_get_self_attr", 0 },
	{ 460, "lsm_set_self_attr", 0 },
	{ 461, "lsm_list_modules", 0 },
	{ 462, "mseal", 0 },
	{ 463, "setxattrat", 0 },
	{ 464, "getxattrat", 0 },
	{ 465, "listxattrat", 0 },
	{ 466, "removexattrat", 0 },
	{ 467, "open_tree_attr", 0 },
	{ 468, "file_getattr", 0 },
	{ 469, "file_setattr", 0 },
	{ 470, "listns", 0 },
	{ 471, "rseq_slice_yield", 0 },
};

static const char *recent_name(uint32_t table, int32_t number)
{
	for (size_t i = 0; table && i < ARRAY_LEN(recent_calls); i++)
		if (recent_calls[i].number == number && (recent_calls[i].only_in ?: table) == table)
			return recent_calls[i].name;
	return NULL;
}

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

	if (name)
		return arena_strdup(arena, name);
	return recent_name(table, table == SCMP_ARCH_X32 ? number & ~X32_SYSCALL_BIT : number)
		       ?: arena_printf(arena, "%d", number);
}

bool syscall_name_exists(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(recent_calls); i++)
		if (!strcmp(name, recent_calls[i].name))
			return true;
	return seccomp_syscall_resolve_name_arch(SCMP_ARCH_X86_64, name) != __NR_SCMP_ERROR;
}
