/** Colour on terminals, as perf uses it: hot percentages in red and warm ones in green. */
#pragma once

#include "util/base/text.h"

#define COLOUR_RED "\033[31m"
#define COLOUR_GREEN "\033[32m"
#define COLOUR_OFF "\033[m"

/** Whether @fd is a terminal that shows colour, and NO_COLOR does not forbid it. */
bool colour_is_wanted(int fd);

/** The same, unless @when is "never", or "always" or empty. It may be NULL. */
bool colour_is_chosen(const char *when, int fd);

/** Adds "%*.2f%%" of @part in @whole. */
void colour_add_percent(struct text *text, uint64_t part, uint64_t whole, int width, bool colour);
