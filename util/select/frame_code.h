/** The instruction at an address of a sample. Each is decoded once. One for each worker. */
#pragma once

#include "util/select/frame_namer.h"
#include "util/symbols/image_code.h"

struct frame_instruction {
	const uint8_t *bytes;
	const char *text;  // up to its target, if it has one
	int64_t reach;	   // from the instruction to its target
	uint8_t size;	   // 0 if no file holds the code
	bool has_target;   // it is a direct jump or call
	bool is_known;
};

/** A zeroed one is ready. */
struct frame_code {
	VECTOR(struct frame_instruction) instructions;	// by the position of the named frame
	struct arena arena;
	struct error *error;  // the first failure to load a disassembler; for the owner to take
};

/** NULL where nothing was mapped. */
struct image *frame_image(const struct frame_namer *namer, const struct named_frame *frame);

/** The code from @frame on, which is at least one instruction. False if no file holds it. */
bool frame_code_find(const struct frame_namer *namer, const struct named_frame *frame,
		     struct code *code);

struct frame_instruction frame_code_at(struct frame_code *cache, struct frame_namer *namer,
				       struct call call);
void frame_code_fini(struct frame_code *cache);
