/** The machine code of a function, from the file that its image was loaded from. */
#pragma once

#include "util/symbols/image.h"

struct code {
	const uint8_t *bytes;  // they last as long as the image
	size_t size;
	uint64_t address;  // as the file has it; for a jitdump, where the code was first loaded
	const char *path;  // of that file
	uint16_t machine;  // EM_*
	bool is_big_endian;

	struct image *image;
	const struct elf_file *file;  // NULL for a jitdump or a kcore
	uint64_t symbol_bias;	      // from an address here to that of the image's symbols
};

enum code_kind {
	CODE_PLAIN,
	CODE_THUMB,
	CODE_DATA,  // such as a literal pool
};

/** Finds the code at the offset @start. The error gives the cause and the cure. */
MUST_CHECK struct error *image_code(struct image *image, uint64_t start, uint64_t size,
				    struct code *code);

/** What lies @at bytes into @code, which only Arm's files tell. It goes on for *@size bytes. */
enum code_kind code_kind_at(const struct code *code, size_t at, size_t *size);
