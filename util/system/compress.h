/** Packing in memory. Any thread may call. */
#pragma once

#include "util/base/text.h"

/** Appends @bytes to @text as one gzip stream: browsers read no second one. @level is 1 to 12. */
void compress_gzip(const void *bytes, size_t size, int level, struct text *text);

/** One gzip stream that is packed as it comes, with speed before size. */
struct gzip_stream *gzip_stream_new(void);

/** Empties @plain into the stream, and appends what is ready of that to @packed. */
void gzip_stream_take(struct gzip_stream *stream, struct text *plain, struct text *packed);

/** The same for the last of it. Frees @stream. */
void gzip_stream_finish(struct gzip_stream *stream, struct text *plain, struct text *packed);
