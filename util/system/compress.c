#include "util/system/compress.h"

#include <libdeflate.h>

void compress_gzip(const void *bytes, size_t size, int level, struct text *text)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);

	if (!compressor)
		alloc_fail();

	size_t bound = libdeflate_gzip_compress_bound(compressor, size);

	vector_reserve(text, text->count + bound);
	text->count +=
		libdeflate_gzip_compress(compressor, bytes, size, text->items + text->count, bound);
	libdeflate_free_compressor(compressor);
}
