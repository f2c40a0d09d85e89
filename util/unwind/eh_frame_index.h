/** Reads .eh_frame_hdr, which says where .eh_frame and each of its FDEs lie. */
#pragma once

#include "util/base/cursor.h"
#include "util/elf/elf_file.h"

struct eh_frame_index {
	uint64_t address, frames;  // of the index and of .eh_frame
	uint64_t count;		   // of the entries that are left
	struct cursor entries;
	uint8_t encoding;
	bool is_64_bit;
};

/** False if the index in @bytes, loaded at @address, is cut or in a form that no linker writes. */
bool eh_frame_index_init(struct eh_frame_index *index, const struct elf_file *file,
			 struct cursor bytes, uint64_t address);

/** Gives the @offset of the next FDE within .eh_frame; false at the end. */
bool eh_frame_index_next(struct eh_frame_index *index, uint64_t *offset);
