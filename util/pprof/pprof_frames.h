/**
 * Brings the locations of a pprof file into a profile, each when a sample first needs it. The
 * samples are stored in order of first appearance, so the frames and stacks get the very order that
 * they would have got from the recording, whichever samples are left out.
 */
#pragma once

#include "util/pprof/pprof_file.h"

struct pprof_call {
	uint64_t location;
	stack_id stack;
};

struct pprof_frames {
	const struct pprof_file *file;
	struct profile *profile;
	bool with_symbols, with_lines;
	// By position in the file; 0 until it is needed.
	struct u32_vector strings, dsos, frames;
	VECTOR(struct pprof_call) last_stack;  // outermost first
};

void pprof_frames_init(struct pprof_frames *frames, const struct pprof_file *file,
		       struct profile *profile);
void pprof_frames_fini(struct pprof_frames *frames);

/** The number, among the profile's strings, of the file's string at @position. */
uint32_t pprof_frames_string(struct pprof_frames *frames, uint64_t position);

/** The frame of the location at @position. */
frame_id pprof_frames_add(struct pprof_frames *frames, uint64_t position);

frame_id pprof_frames_leaf(struct pprof_frames *frames, const Pprof__Sample *sample);
stack_id pprof_frames_stack(struct pprof_frames *frames, const Pprof__Sample *sample);
