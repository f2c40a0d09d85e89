#include "util/system/compress.h"

#include <libdeflate.h>
#include <zlib.h>

enum {
	GZIP_WINDOW_BITS = MAX_WBITS + 16,  // zlib's way to ask for a gzip header
	PIECE_SIZE = 64 * 1024,
};

struct gzip_stream {
	z_stream zlib;	// libdeflate is faster, but needs all of its input at once
};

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

struct gzip_stream *gzip_stream_new(void)
{
	struct gzip_stream *stream = xcalloc(1, sizeof(*stream));

	if (deflateInit2(&stream->zlib, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		alloc_fail();
	return stream;
}

static void pack(z_stream *zlib, struct text *plain, struct text *packed, int flush)
{
	assert(plain->count <= UINT32_MAX);
	zlib->next_in = (Bytef *)plain->items;
	zlib->avail_in = plain->count;
	do {
		vector_reserve(packed, packed->count + PIECE_SIZE);
		zlib->next_out = (Bytef *)packed->items + packed->count;
		zlib->avail_out = PIECE_SIZE;
		deflate(zlib, flush);
		packed->count += PIECE_SIZE - zlib->avail_out;
	} while (!zlib->avail_out);
	plain->count = 0;
}

void gzip_stream_take(struct gzip_stream *stream, struct text *plain, struct text *packed)
{
	pack(&stream->zlib, plain, packed, Z_NO_FLUSH);
}

void gzip_stream_finish(struct gzip_stream *stream, struct text *plain, struct text *packed)
{
	pack(&stream->zlib, plain, packed, Z_FINISH);
	deflateEnd(&stream->zlib);
	free(stream);
}
