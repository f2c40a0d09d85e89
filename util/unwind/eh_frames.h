/**
 * The .eh_frame of one image, for many threads at once.
 *
 * A handle of libdw serves one thread at a time, and most samples of a recording are in one binary.
 * So its addresses are dealt among several handles, each of which decodes only its own entries.
 */
#pragma once

#include "util/symbols/symbolizer.h"
#include "util/unwind/rule.h"

/** Opens nothing yet. @image must outlive the result. */
struct eh_frames *eh_frames_new(struct image *image);
void eh_frames_free(struct eh_frames *frames);

/** As cfi_rule(). The image's lock must not be held. */
bool eh_frames_rule(struct eh_frames *frames, const struct arch *arch, uint64_t address,
		    struct rule *rule, struct cfi_row *row);
