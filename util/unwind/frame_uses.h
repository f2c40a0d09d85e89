/**
 * Whether each address of a DSO's code has a frame of its own, as far as has been asked.
 *
 * Every sample with a chain of frame pointers asks this of its leaf. At two bits for each byte of
 * code the answers stay in the processor's cache, and one row of a table fills in many.
 */
#pragma once

#include <stdatomic.h>

#include "util/elf/elf_file.h"
#include "util/unwind/rule.h"

enum frame_use {
	FRAME_NOT_ASKED,
	FRAME_UNKNOWN,
	FRAME_KEPT,
	FRAME_NONE,
	FRAME_NO_FILE,	// of the architecture that was asked for; never stored
};

/** A zeroed one has room for nothing. */
struct frame_uses {
	_Atomic uint8_t *quads;
	uint64_t size;	// of the code that there is room for
};

enum frame_use frame_use_of(const struct arch *arch, const struct rule *rule, bool is_go);

void frame_uses_init(struct frame_uses *uses, const struct elf_file *file);
void frame_uses_fini(struct frame_uses *uses);

/** Keeps what is known already. One thread at a time may set, while any number get. */
void frame_uses_set(struct frame_uses *uses, uint64_t offset, uint64_t size, enum frame_use use);

static inline enum frame_use frame_uses_get(const struct frame_uses *uses, uint64_t offset)
{
	return atomic_load_explicit(&uses->quads[offset / 4], memory_order_relaxed) >>
		       offset % 4 * 2 &
	       3;
}
