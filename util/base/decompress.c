#include "util/base/decompress.h"

#include <limits.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "util/base/cursor.h"

enum {
	MIN_ROOM = 1 << 16,
	MAX_XZ_MEMORY = 1 << 28,  // `xz -9` needs 65 MB
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

struct job {
	struct cursor input;
	struct text *output;
	size_t limit;
};

/** Makes room for more output and returns how much: up to one byte past the limit, and then 0. */
static size_t make_room(struct job *job)
{
	struct text *output = job->output;

	if (output->count > job->limit)
		return 0;
	vector_reserve(output, output->count + MIN_ROOM);
	return min_u64(min_u64(output->capacity - output->count, UINT_MAX) - 1,
		       job->limit - output->count) +
	       1;
}

static uint8_t *room_at(const struct job *job)
{
	return (uint8_t *)job->output->items + job->output->count;
}

static bool run_gzip(struct job *job)
{
	z_stream stream = { 0 };
	int status = inflateInit2(&stream, GZIP_WINDOW_BITS);

	for (size_t room; status == Z_OK && (room = make_room(job));) {
		stream.next_in = (Bytef *)job->input.at;
		stream.avail_in = min_u64(cursor_left(&job->input), UINT_MAX);
		stream.next_out = room_at(job);
		stream.avail_out = room;
		status = inflate(&stream, Z_NO_FLUSH);
		job->input.at = stream.next_in;
		job->output->count += room - stream.avail_out;
		if (status == Z_STREAM_END && cursor_left(&job->input))
			status = inflateReset(&stream);
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END;
}

static bool run_xz(struct job *job)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, MAX_XZ_MEMORY, LZMA_CONCATENATED);

	stream.next_in = job->input.at;
	stream.avail_in = cursor_left(&job->input);
	for (size_t room; status == LZMA_OK && (room = make_room(job));) {
		stream.next_out = room_at(job);
		stream.avail_out = room;
		status = lzma_code(&stream, LZMA_FINISH);
		job->output->count += room - stream.avail_out;
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END;
}

static bool run_zstd(struct job *job)
{
	ZSTD_DCtx *stream = ZSTD_createDCtx();
	ZSTD_inBuffer input = { job->input.at, cursor_left(&job->input), 0 };
	size_t status = 1;

	if (!stream)
		alloc_fail();
	for (size_t room; (room = make_room(job));) {
		ZSTD_outBuffer output = { room_at(job), room, 0 };

		status = ZSTD_decompressStream(stream, &output, &input);
		job->output->count += output.pos;
		if (ZSTD_isError(status) ||
		    (input.pos == input.size && (!status || output.pos < room)))
			break;
	}
	ZSTD_freeDCtx(stream);
	return !status;
}

static const struct format {
	const char *name, *magic;
	bool (*run)(struct job *job);
} formats[] = {
	{ "gzip", "\x1f\x8b", run_gzip },
	{ "xz", "\xfd\x37zXZ", run_xz },
	{ "zstd", "\x28\xb5\x2f\xfd", run_zstd },
};

static const struct format *format_of(const void *bytes, size_t size)
{
	for (size_t i = 0; i < ARRAY_LEN(formats); i++) {
		size_t length = strlen(formats[i].magic);

		if (size >= length && !memcmp(bytes, formats[i].magic, length))
			return &formats[i];
	}
	return NULL;
}

bool decompress_recognises(const void *bytes, size_t size)
{
	return format_of(bytes, size);
}

struct error *decompress(const void *bytes, size_t size, size_t limit, struct text *text)
{
	const struct format *format = format_of(bytes, size);
	struct job job = { cursor_over(bytes, size, false), text, limit };

	if (!format)
		return error_new("not compressed with gzip, xz or zstd");

	bool is_whole = format->run(&job);

	if (text->count > limit)
		return error_new("it unpacks to more than %zu bytes", limit);
	return is_whole ? NULL : error_new("its %s data is damaged or cut short", format->name);
}
