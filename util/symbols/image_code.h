/** The machine code of a function, from the file that its image was loaded from. */
#pragma once

#include "util/symbols/image.h"

struct code {
	const uint8_t *bytes;  // they last as long as the image
	size_t size;
	uint64_t address;  // as the file has it; for a jitdump, where the code was first loaded
	const char *path;  // of that file
	uint16_t machine;  // EM_*
	bool is_big_endian, is_thumb;
	bool is_unlinked;  // as in a module, whose references to other code are still blank
};

/** Finds the code at the offset @start. The error gives the cause and the cure. */
MUST_CHECK struct error *image_code(struct image *image, uint64_t start, uint64_t size,
				    struct code *code);
