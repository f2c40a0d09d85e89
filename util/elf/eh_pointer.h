/** The encoded values of .eh_frame and .eh_frame_hdr. */
#pragma once

#include <dwarf.h>

#include "util/base/cursor.h"

enum {
	EH_FORMAT_BITS = 0x0f  // of an encoding; the others say what a value is relative to
};

/** Reads a value in the format that @encoding names. One of varying length fails the cursor. */
static inline uint64_t eh_pointer_read(struct cursor *bytes, uint8_t encoding, bool is_64_bit)
{
	switch (encoding & EH_FORMAT_BITS) {
	case DW_EH_PE_absptr:
		return is_64_bit ? cursor_u64(bytes) : cursor_u32(bytes);
	case DW_EH_PE_udata4:
		return cursor_u32(bytes);
	case DW_EH_PE_sdata4:
		return (int32_t)cursor_u32(bytes);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor_u64(bytes);
	default:
		cursor_fail(bytes);
		return 0;
	}
}
