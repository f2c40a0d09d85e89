/**
 * Samples that are shown one by one ask for lines in any order, and a large compressed debug file
 * is slow to read that way. So at the first such address, one pass over the recording finds all the
 * others, and they are read in one sweep. It changes only the time and the memory.
 */
#pragma once

#include "util/replay/replay.h"
#include "util/select/filter.h"

struct line_lookahead;

/** It does nothing yet. The arguments must outlive it. */
struct line_lookahead *line_lookahead_new(const struct replay *replay, const struct filter *filter,
					  bool with_stacks);
void line_lookahead_free(struct line_lookahead *lookahead);

/** To be called before image_lines(). Any thread may call. */
void line_lookahead_prepare(struct line_lookahead *lookahead, const struct dso *dso,
			    struct image *image, uint64_t offset);
