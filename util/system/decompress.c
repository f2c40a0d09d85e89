#include "util/system/decompress.h"

#include <inttypes.h>
#include <limits.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "util/base/bounds.h"
#include "util/base/cursor.h"
#include "util/system/file.h"

enum {
	MIN_ROOM = 1 << 18,   // more than a block of zstd's
	READ_SIZE = 1 << 14,  // small, so that the limit follows the input closely
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

enum ending {
	WHOLE,
	CUT_SHORT,
	DAMAGED
};

struct files {
	int from, to;
	uint64_t read, written;
	struct error *error;
	uint8_t buffer[READ_SIZE];
};

struct job {
	struct cursor input;
	struct text *output;
	uint64_t limit;
	struct files *files;  // that fill the input and drain the output; or NULL
};

static bool has_input(struct job *job)
{
	struct files *files = job->files;

	if (files && !files->error && !cursor_left(&job->input)) {
		ssize_t got = file_read_at(files->from, files->buffer, READ_SIZE, files->read);

		if (got < 0) {
			files->error = error_from_errno("reading");
			return false;
		}
		files->read += got;
		job->input = cursor_over(files->buffer, got, false);
		job->limit = unpacked_size_limit(files->read);
	}
	return cursor_left(&job->input);
}

/** Returns whether the job may go on. */
static bool drain(struct job *job)
{
	struct files *files = job->files;

	files->written += job->output->count;
	if (!files->error && files->written > job->limit)
		files->error = error_new("its first %" PRIu64
					 " bytes unpack to more than the limit of %" PRIu64
					 "; if you trust it, unpack it yourself",
					 files->read, job->limit);
	if (!files->error && !file_write(files->to, job->output->items, job->output->count))
		files->error = error_from_errno(
			"writing a temporary file (set TMPDIR to a folder with room)");
	job->output->count = 0;
	return !files->error;
}

/** Makes room for more output and returns how much: up to one byte past the limit, and then 0. */
static size_t make_room(struct job *job)
{
	struct text *output = job->output;

	if ((job->files && !drain(job)) || output->count > job->limit)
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

static enum ending run_gzip(struct job *job)
{
	z_stream stream = { 0 };
	int status = inflateInit2(&stream, GZIP_WINDOW_BITS);

	for (size_t room; status == Z_OK && (room = make_room(job));) {
		stream.avail_in = has_input(job) ? min_u64(cursor_left(&job->input), UINT_MAX) : 0;
		stream.next_in = (Bytef *)job->input.at;
		stream.next_out = room_at(job);
		stream.avail_out = room;
		status = inflate(&stream, Z_NO_FLUSH);
		job->input.at = stream.next_in;
		job->output->count += room - stream.avail_out;
		if (status == Z_STREAM_END && has_input(job))
			status = inflateReset(&stream);
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END ? WHOLE : status == Z_BUF_ERROR ? CUT_SHORT : DAMAGED;
}

static enum ending run_xz(struct job *job)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, UINT32_MAX, LZMA_CONCATENATED);

	for (size_t room; status == LZMA_OK && (room = make_room(job));) {
		lzma_action action = has_input(job) ? LZMA_RUN : LZMA_FINISH;

		stream.next_in = job->input.at;
		stream.avail_in = cursor_left(&job->input);
		stream.next_out = room_at(job);
		stream.avail_out = room;
		status = lzma_code(&stream, action);
		job->input.at = stream.next_in;
		job->output->count += room - stream.avail_out;
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END ? WHOLE : status == LZMA_BUF_ERROR ? CUT_SHORT : DAMAGED;
}

/** A call that fails gives nothing out, so each is fed only the one block that zstd asks for. */
static enum ending run_zstd(struct job *job)
{
	ZSTD_DCtx *stream = ZSTD_createDCtx();
	size_t wanted = 1;

	if (!stream)
		alloc_fail();
	// As for xz, a large window takes memory only as it fills, and the output has its limit.
	ZSTD_DCtx_setParameter(stream, ZSTD_d_windowLogMax,
			       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	for (size_t room; !ZSTD_isError(wanted) && (room = make_room(job));) {
		size_t size = has_input(job) ? min_u64(cursor_left(&job->input), wanted ?: 1) : 0;
		ZSTD_inBuffer input = { job->input.at, size, 0 };
		ZSTD_outBuffer output = { room_at(job), room, 0 };

		if (!size && !wanted)
			break;
		wanted = ZSTD_decompressStream(stream, &output, &input);
		job->input.at += input.pos;
		job->output->count += output.pos;
		if (!size && !output.pos)
			break;
	}
	ZSTD_freeDCtx(stream);
	return !wanted ? WHOLE : ZSTD_isError(wanted) ? DAMAGED : CUT_SHORT;
}

static const struct format {
	const char *name, *magic;
	enum ending (*run)(struct job *job);
} formats[] = {
	{ "gzip", "\x1f\x8b", run_gzip },
	{ "xz", "\xfd\x37zXZ", run_xz },
	{ "zstd", "\x28\xb5\x2f\xfd", run_zstd },
	{ "zstd", "\x50\x2a\x4d\x18", run_zstd },  // pzstd begins with a frame to be skipped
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

static struct error *run(struct job *job)
{
	const struct format *format =
		has_input(job) ? format_of(job->input.at, cursor_left(&job->input)) : NULL;

	if (!format)
		return error_new("not compressed with gzip, xz or zstd");

	enum ending ending = format->run(job);

	if (ending == WHOLE)
		return NULL;
	return error_new("its %s data is %s", format->name,
			 ending == CUT_SHORT ? "cut short" : "damaged");
}

struct error *decompress(const void *bytes, size_t size, size_t limit, struct text *text)
{
	struct error *flaw =
		run(&(struct job){ cursor_over(bytes, size, false), text, limit, NULL });

	if (text->count <= limit)
		return flaw;
	return error_first(error_new("it unpacks to more than %zu bytes", limit), flaw);
}

struct error *decompress_file(int from, int to, struct error **flaw)
{
	AUTO(text_fini) struct text output = { 0 };
	struct files files = { .from = from, .to = to };
	struct job job = { .output = &output, .files = &files };
	struct error *found = run(&job);

	if (!drain(&job))
		return error_first(files.error, found);
	*flaw = found;
	return NULL;
}
