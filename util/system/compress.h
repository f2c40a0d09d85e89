/** Packing in memory. Any thread may call. */
#pragma once

#include "util/base/text.h"

/** Appends @bytes to @text as one gzip stream: browsers read no second one. @level is 1 to 12. */
void compress_gzip(const void *bytes, size_t size, int level, struct text *text);
