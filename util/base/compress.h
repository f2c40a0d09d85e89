/** Packing in memory. Any thread may call. */
#pragma once

#include "util/base/text.h"

/** Appends @bytes to @text as one gzip stream, packed for speed: browsers read no second one. */
void compress_gzip(const void *bytes, size_t size, struct text *text);
