/** Colour on terminals, as perf uses it: hot percentages in red and warm ones in green. */
#pragma once

#include "util/base/text.h"

/** Whether @fd is a terminal that shows colour, and NO_COLOR does not forbid it. */
bool colour_is_wanted(int fd);

/** Adds "%*.2f%%" of @part in @whole. */
void colour_add_percent(struct text *text, uint64_t part, uint64_t whole, int width, bool colour);
