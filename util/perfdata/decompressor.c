#include "util/perfdata/decompressor.h"

#include <errno.h>
#include <inttypes.h>

#include "util/base/bounds.h"
#include "util/system/file.h"

enum {
	BUFFER_SIZE = 2 * 1024 * 1024,
	BLOCK_HEADER_SIZE = 3,	// all that zstd asks for between two blocks
};

static void *run_write(void *context)
{
	struct pending_write *write = context;

	if (!write->failure && !file_write(write->fd, write->bytes, write->size))
		write->failure = errno;
	return NULL;
}

static struct error *await_write(struct decompressor *decompressor)
{
	background_join(&decompressor->write.background);
	errno = decompressor->write.failure;
	if (!errno)
		return NULL;
	return error_from_errno(
		"cannot decompress %s into a temporary file (set TMPDIR to a folder with room)",
		decompressor->indexer->recording->path);
}

/** Starts writing the indexed records, and carries the rest over to the other buffer. */
static struct error *swap_buffers(struct decompressor *decompressor)
{
	struct error *error = await_write(decompressor);

	if (error)
		return error;

	struct pending_write *write = &decompressor->write;
	uint8_t *spare = write->bytes;

	write->bytes = decompressor->buffer;
	write->size = decompressor->indexed;
	decompressor->buffer = spare;
	decompressor->buffer_offset += write->size;
	decompressor->filled -= write->size;
	decompressor->indexed = 0;
	memcpy(spare, write->bytes + write->size, decompressor->filled);

	write->background = (struct background){ 0 };
	if (decompressor->may_use_thread)
		background_start(&write->background, run_write, write);
	if (!write->background.started)
		run_write(write);
	return NULL;
}

static struct error *start(struct decompressor *decompressor)
{
	struct recording *recording = decompressor->indexer->recording;
	struct error *error = file_temporary(&recording->decompressed_fd);

	if (error)
		return error_wrap(error, "cannot decompress %s", recording->path);
	decompressor->zstd = ZSTD_createDCtx();
	if (!decompressor->zstd)
		alloc_fail();
	decompressor->buffer = xmalloc(BUFFER_SIZE);
	decompressor->write.bytes = xmalloc(BUFFER_SIZE);
	decompressor->write.fd = recording->decompressed_fd;
	return NULL;
}

static void decode_some(struct decompressor *decompressor, ZSTD_inBuffer *input)
{
	ZSTD_outBuffer output = { decompressor->buffer, BUFFER_SIZE, decompressor->filled };
	size_t taken = input->pos;
	size_t status = ZSTD_decompressStream(decompressor->zstd, &output, input);
	size_t from = decompressor->indexed;

	if (input->pos > taken || output.pos > decompressor->filled)
		decompressor->is_within_block = status && status != BLOCK_HEADER_SIZE;
	decompressor->filled = output.pos;
	decompressor->indexed +=
		indexer_take(decompressor->indexer, decompressor->buffer + from, output.pos - from,
			     decompressor->write.fd, decompressor->buffer_offset + from);
	decompressor->damaged =
		ZSTD_isError(status) || output.pos - decompressor->indexed > RECORD_MAX_SIZE;
}

/** Payloads in a compressed file count for no more than that file, or the ratios would multiply. */
static struct error *check_size(const struct decompressor *decompressor)
{
	const struct recording *recording = decompressor->indexer->recording;
	uint64_t limit = unpacked_size_limit(min_u64(decompressor->fed, recording->stored_size));

	if (decompressor->buffer_offset + decompressor->filled <= limit)
		return NULL;
	return error_new("the compressed records of %s unpack to more than the limit of %" PRIu64
			 " bytes for their size; record without -z",
			 recording->path, limit);
}

struct error *decompressor_feed(struct decompressor *decompressor, struct cursor payload)
{
	ZSTD_inBuffer input = { payload.at, cursor_left(&payload), 0 };
	struct error *error = decompressor->zstd ? NULL : start(decompressor);

	decompressor->fed += input.size;
	// Only when zstd leaves room in the buffer has it given out all that it holds.
	for (bool more = input.size; more && !error && !decompressor->damaged;) {
		decode_some(decompressor, &input);
		more = input.pos < input.size || decompressor->filled == BUFFER_SIZE;
		if (decompressor->filled == BUFFER_SIZE)
			error = check_size(decompressor) ?: swap_buffers(decompressor);
	}
	return error;
}

bool decompressor_end_stream(struct decompressor *decompressor)
{
	bool is_whole =
		decompressor->filled == decompressor->indexed && !decompressor->is_within_block;

	if (decompressor->zstd)
		ZSTD_DCtx_reset(decompressor->zstd, ZSTD_reset_session_only);
	decompressor->filled = decompressor->indexed;
	decompressor->damaged = decompressor->is_within_block = false;
	return is_whole;
}

struct error *decompressor_finish(struct decompressor *decompressor)
{
	if (!decompressor->zstd)
		return NULL;
	decompressor->may_use_thread = false;

	struct error *error = swap_buffers(decompressor) ?: await_write(decompressor);

	ZSTD_freeDCtx(decompressor->zstd);
	free(decompressor->buffer);
	free(decompressor->write.bytes);
	return error;
}
