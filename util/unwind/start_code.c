#include "util/unwind/start_code.h"

#include "util/base/cursor.h"
#include "util/unwind/call_sites.h"

enum {
	REACH = 16  // the bytes that are looked at on each side of a return address
};

static bool is_exit(const char *name)
{
	return !strcmp(name, "exit") || !strcmp(name, "pthread_exit") ||
	       !strcmp(name, "__pthread_exit");
}

/**
 * musl has no tables, and its start code is static, so mostly nameless. It calls main() or a
 * thread's function through a pointer, and hands the result straight to an exit function.
 */
static bool exits_on_return(struct image *image, const struct arch *arch, uint64_t offset,
			    const uint8_t *at)
{
	static const char *const moves[] = { "\x89\xc7\xe8", "\x48\x89\xc7\xe8",
					     "\x48\x63\xf8\xe8" };  // to %rdi, and a call
	struct symbol callee;

	if (arch->elf_machine == EM_AARCH64) {
		uint32_t before = load_u32(at - 4, HOST_IS_BIG_ENDIAN);
		uint32_t word = load_u32(at, HOST_IS_BIG_ENDIAN);

		// blr, and bl.
		return (before & 0xfffffc1f) == 0xd63f0000 && word >> 26 == 0x25 &&
		       image_symbol(image, offset + ((int32_t)(word << 6) >> 4), &callee) &&
		       is_exit(callee.name);
	}
	for (size_t i = 0; arch->elf_machine == EM_X86_64 && i < ARRAY_LEN(moves); i++) {
		size_t size = strlen(moves[i]);
		const uint8_t *next = at + size + 4;

		if (memcmp(at, moves[i], size) != 0 || !follows_x86_indirect_call(at))
			continue;

		int32_t distance = (int32_t)load_u32(at + size, HOST_IS_BIG_ENDIAN);

		if (image_symbol(image, offset + size + 4 + distance, &callee))
			return is_exit(callee.name);
		// Without names, padding after the call shows that it does not return.
		return *next == 0x90 || *next == 0x66 || (*next == 0x0f && next[1] == 0x1f);
	}
	return false;
}

static bool is_named_start(struct image *image, uint64_t offset)
{
	struct symbol symbol;

	return image_symbol(image, offset, &symbol) &&
	       (starts_with(symbol.name, "libc_start_main_stage2") ||
		!strcmp(symbol.name, "__libc_start_main") ||
		!strcmp(symbol.name, "make_fcontext"));	 // Boost.Context
}

/** makecontext() makes a fibre's first function return to the first byte of a trampoline. */
static bool is_trampoline(struct image *image, uint64_t offset)
{
	struct symbol symbol;

	// A signal handler returns to one too, but has callers.
	return image_symbol(image, offset, &symbol) && symbol.start == offset &&
	       !strstr(symbol.name, "restore") && !strstr(symbol.name, "sigreturn");
}

enum return_kind start_code_judge(struct image *image, const struct arch *arch, uint64_t offset,
				  enum rule_kind kind)
{
	const struct elf_file *file = image->dso->kind == DSO_FILE ? image->files.runtime : NULL;
	size_t size = 0;
	const uint8_t *bytes = file ? (const uint8_t *)elf_rawfile(file->elf, &size) : NULL;
	uint64_t next = offset + 1;

	if (!bytes || next < REACH || next > size || size - next < REACH)
		return RETURN_PLAIN;

	const uint8_t *at = bytes + next;
	bool follows_function = kind == RULE_NO_TABLE || at[-1] == 0xc3;  // padding, or a ret

	if (kind == RULE_NO_TABLE &&
	    (is_named_start(image, offset) || exits_on_return(image, arch, next, at)))
		return RETURN_TO_START;
	// The other architectures' trampolines have tables that say that they are roots.
	if (arch->link == REGISTER_NONE && follows_function && at[-5] != 0xe8 &&
	    !follows_x86_indirect_call(at) && is_trampoline(image, next))
		return RETURN_PLANTED;
	return RETURN_PLAIN;
}
