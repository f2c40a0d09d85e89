/**
 * Names addresses as they come, for what shows samples one by one and so cannot wait for a profile.
 * Each distinct frame is looked up once, and numbered. One for each worker.
 */
#pragma once

#include "util/replay/stack_walk.h"

struct named_frame {
	struct place place;  // of the address that is looked up
	uint8_t cpumode;
	bool is_return;

	struct symbol symbol;		  // its name is NULL if there is none
	const struct source_line *lines;  // as image_lines() gives them
	uint32_t line_count;
	uint64_t own_samples;  // for the user of the namer to count
};

/** How far the address, as recorded, is into the frame's symbol. */
static inline uint64_t named_frame_symbol_offset(const struct named_frame *frame)
{
	return frame->place.offset + frame->is_return - frame->symbol.start;
}

static inline uint64_t named_frame_hash(const struct named_frame *frame)
{
	return hash_pair(frame->place.offset, (uintptr_t)frame->place.dso);
}

static inline bool named_frame_equal(const struct named_frame *a, const struct named_frame *b)
{
	return a->place.offset == b->place.offset && a->place.dso == b->place.dso &&
	       a->cpumode == b->cpumode && a->is_return == b->is_return;
}

DEFINE_TABLE(named_frames, struct named_frame, named_frame_hash, named_frame_equal);

/** Set the first four members and zero the rest. */
struct frame_namer {
	struct locator *locator;
	bool wants_symbols, wants_lines;
	struct line_lookahead *lookahead;  // which the workers share
	struct named_frames frames;
	struct arena arena;
};

/** The position among the frames of @call, in the spaces that the locator is in. */
uint32_t frame_namer_add(struct frame_namer *namer, struct call call);

/** The same frame itself, good until the next call. */
const struct named_frame *frame_namer_get(struct frame_namer *namer, struct call call);

void frame_namer_fini(struct frame_namer *namer);
