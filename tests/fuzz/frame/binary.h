/** For the targets whose input is an ELF file, and those that unwind. */
#pragma once

#include <linux/perf_event.h>

#include "util/elf/elf_file.h"
#include "util/unwind/frame_state.h"

enum {
	PROBE_COUNT = 16,
	STACK_START = 0x7ff00000,
};

/** NULL if the input is not ELF. */
static inline struct elf_file *binary_open(const uint8_t *data, size_t size)
{
	AUTO(text_fini) struct text bytes = { 0 };
	struct elf_file *file = NULL;

	// With no room to spare, the sanitizer sees the first byte that is read past the end.
	bytes.items = memcpy(xcalloc(size, 1), data, size);
	bytes.count = bytes.capacity = size;
	error_free(elf_file_from_memory("input", &bytes, &file));
	return file;
}

/** The addresses to look up. A seed's entry point is the start of its code. */
static inline uint64_t binary_probe(const struct elf_file *file, unsigned number)
{
	return file->header.e_entry + number * UINT64_C(7);
}

/** A frame whose registers all point into its stack, which holds @data. */
static inline struct frame_state frame_over(const struct arch *arch, const uint8_t *data,
					    size_t size)
{
	struct frame_state state = { .arch = arch,
				     .known = (UINT64_C(1) << REGISTER_COUNT) - 1,
				     .cfa = STACK_START,
				     .dump = data,
				     .dump_start = STACK_START,
				     .dump_size = size };

	for (size_t i = 0; i < REGISTER_COUNT; i++)
		state.values[i] = STACK_START + (i == arch->sp ? 0 : 8 * i);
	return state;
}

/** Follows @rule for a few frames. */
static inline void follow_rule(const struct arch *arch, const struct rule *rule,
			       const uint8_t *data, size_t size)
{
	struct frame_state state = frame_over(arch, data, size);

	for (int i = 0; i < 3 && rule->kind == RULE_STEP && frame_state_step(&state, rule); i++)
		continue;
}
