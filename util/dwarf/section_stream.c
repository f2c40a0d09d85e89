#include "util/dwarf/section_stream.h"

#include <isa-l/igzip_lib.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "util/base/arena.h"
#include "util/base/table.h"

enum {
	WINDOW_SIZE = 1 << 19,	 // fits a core's cache
	OVERLAP_SIZE = 1 << 13,	 // of the window before, for who reads a header and then the whole
	MAX_CHECKPOINTS = 128,	 // each is some 85 KB
	MAX_PASSES = 3,
	FAULT_AROUND_SIZE = 1 << 16,
	ZLIB_HEADER_SIZE = 2,
	MAX_INPUT_SIZE = 1 << 30,
};

struct section_stream {
	const struct elf_file *file;
	struct cursor packed;
	uint64_t size;	// is cut to what comes before any damage

	pthread_mutex_t lock;
	struct inflate_state *deflate;	// or else:
	ZSTD_DCtx *zstd;
	const uint8_t *input;
	uint64_t start, end;  // of what the window holds
	uint8_t *window;      // the byte at @start is the first
	uint64_t checkpoint_step, inflated;
	VECTOR(struct inflate_state *) checkpoints;
	struct text whole;
	bool is_whole;

	struct u64_map string_positions;  // by offset, counting from 1
	struct string_vector strings;
	struct arena arena;
};

void section_release(const struct elf_file *file, const uint8_t *bytes, size_t size)
{
	size_t file_size = 0;
	uintptr_t mask = sysconf(_SC_PAGESIZE) - 1;
	uintptr_t mapping = (uintptr_t)elf_rawfile(file->elf, &file_size);
	uintptr_t start = ((uintptr_t)bytes + mask) & ~mask,
		  end = ((uintptr_t)bytes + size) & ~mask;

	// This would clear memory from malloc(), where libelf puts a file that it cannot map, and a
	// section that is not aligned.
	if (!file->bytes.items && !(mapping & mask) && mapping <= start && start < end &&
	    end <= mapping + file_size)
		madvise((void *)start, end - start, MADV_DONTNEED);
}

struct section_stream *section_stream_new(const struct elf_file *file, struct cursor packed,
					  bool is_zstd, uint64_t size)
{
	struct section_stream *stream = xcalloc(1, sizeof(*stream));

	stream->file = file;
	stream->size = size;
	stream->window = xmalloc(OVERLAP_SIZE + WINDOW_SIZE);
	stream->checkpoint_step = (size / MAX_CHECKPOINTS / WINDOW_SIZE + 2) * WINDOW_SIZE;
	pthread_mutex_init(&stream->lock, NULL);
	if (is_zstd) {
		stream->zstd = ZSTD_createDCtx();
		if (!stream->zstd)
			alloc_fail();
	} else {
		// zlib's checksum comes at the end, which is seldom reached.
		cursor_take(&packed, ZLIB_HEADER_SIZE);
		stream->deflate = xcalloc(1, sizeof(*stream->deflate));
		isal_inflate_init(stream->deflate);
		stream->deflate->next_in = (uint8_t *)packed.at;
	}
	stream->packed = packed;
	stream->input = packed.at;
	return stream;
}

static void drop_checkpoints(struct section_stream *stream)
{
	vector_each(checkpoint, &stream->checkpoints)
		free(*checkpoint);
	vector_fini(&stream->checkpoints);
}

void section_stream_free(struct section_stream *stream)
{
	if (!stream)
		return;
	drop_checkpoints(stream);
	free(stream->deflate);
	ZSTD_freeDCtx(stream->zstd);
	free(stream->window);
	text_fini(&stream->whole);
	u64_map_fini(&stream->string_positions);
	vector_fini(&stream->strings);
	arena_fini(&stream->arena);
	pthread_mutex_destroy(&stream->lock);
	free(stream);
}

static bool run_deflate(struct section_stream *stream, uint8_t *bytes, size_t size)
{
	struct inflate_state *state = stream->deflate;

	if (stream->end == stream->checkpoints.count * stream->checkpoint_step)
		vector_push(&stream->checkpoints,
			    memcpy(xmalloc(sizeof(*state)), state, sizeof(*state)));
	state->avail_in = min_u64(stream->packed.end - state->next_in, MAX_INPUT_SIZE);
	state->next_out = bytes;
	state->avail_out = size;

	int status = isal_inflate(state);

	stream->input = state->next_in;
	return status == ISAL_DECOMP_OK && !state->avail_out;
}

static bool run_zstd(struct section_stream *stream, uint8_t *bytes, size_t size)
{
	ZSTD_inBuffer input = { stream->input, stream->packed.end - stream->input, 0 };
	ZSTD_outBuffer output = { bytes, size, 0 };

	// It returns at the end of each frame, and lld writes many.
	while (output.pos < size) {
		size_t before = input.pos + output.pos;

		if (ZSTD_isError(ZSTD_decompressStream(stream->zstd, &output, &input)) ||
		    input.pos + output.pos == before)
			return false;
	}
	stream->input += input.pos;
	return true;
}

/** Windows always begin at the same offsets, so damage cuts the section at the same place. */
static void advance(struct section_stream *stream)
{
	size_t held = stream->end - stream->start, kept = min_u64(held, OVERLAP_SIZE);
	size_t size = min_u64(WINDOW_SIZE, stream->size - stream->end);
	// A page fault maps its neighbours too, so some of what was released before is back.
	const uint8_t *input =
		stream->input - min_u64(stream->input - stream->packed.at, FAULT_AROUND_SIZE);

	memmove(stream->window, stream->window + held - kept, kept);
	stream->start = stream->end - kept;
	if (!(stream->zstd ? run_zstd : run_deflate)(stream, stream->window + kept, size)) {
		stream->size = stream->end;
		return;
	}
	stream->end += size;
	stream->inflated += size;
	section_release(stream->file, input, stream->input - input);
}

/** Goes to where @offset is best inflated from. */
static void seek(struct section_stream *stream, uint64_t offset)
{
	if (stream->zstd && offset < stream->start) {
		ZSTD_DCtx_reset(stream->zstd, ZSTD_reset_session_only);
		stream->input = stream->packed.at;
		stream->start = stream->end = 0;
	} else if (stream->checkpoints.count) {
		size_t nearest =
			min_u64(offset / stream->checkpoint_step, stream->checkpoints.count - 1);

		if (offset >= stream->start && nearest * stream->checkpoint_step <= stream->end)
			return;
		*stream->deflate = *stream->checkpoints.items[nearest];
		stream->input = stream->deflate->next_in;
		stream->start = stream->end = nearest * stream->checkpoint_step;
	}
}

/** Some of the bytes from @offset on, until the next call. None at the end of the section. */
static struct cursor peek(struct section_stream *stream, uint64_t offset)
{
	struct cursor bytes;

	if (stream->is_whole) {
		bytes = cursor_over(stream->whole.items, stream->whole.count, stream->packed.swap);
		cursor_take(&bytes, offset);
		return bytes;
	}
	if (offset < stream->size)
		seek(stream, offset);
	while (offset >= stream->end && offset < stream->size)
		advance(stream);
	bytes = cursor_over(stream->window, stream->end - stream->start, stream->packed.swap);
	cursor_take(&bytes, offset - stream->start);
	return bytes;
}

static void append(struct section_stream *stream, uint64_t offset, uint64_t size,
		   struct text *buffer)
{
	for (size_t got = 1; size && got; offset += got, size -= got) {
		struct cursor bytes = peek(stream, offset);

		got = min_u64(size, cursor_left(&bytes));
		vector_extend(buffer, bytes.at, got);
	}
}

static void begin_reading(struct section_stream *stream)
{
	pthread_mutex_lock(&stream->lock);
	if (!stream->is_whole && stream->inflated / MAX_PASSES > stream->size) {
		append(stream, 0, UINT64_MAX, &stream->whole);
		stream->is_whole = true;
		drop_checkpoints(stream);
	}
}

struct cursor section_stream_read(struct section_stream *stream, uint64_t offset, uint64_t size,
				  struct text *buffer)
{
	struct cursor bytes;

	begin_reading(stream);
	if (stream->is_whole) {
		bytes = peek(stream, offset);
		bytes = cursor_slice(&bytes, min_u64(size, cursor_left(&bytes)));
	} else {
		buffer->count = 0;
		append(stream, offset, size, buffer);
		bytes = cursor_over(buffer->items, buffer->count, stream->packed.swap);
	}
	pthread_mutex_unlock(&stream->lock);
	return bytes;
}

static const char *read_string(struct section_stream *stream, uint64_t offset)
{
	AUTO(text_fini) struct text string = { 0 };

	for (;;) {
		struct cursor bytes = peek(stream, offset + string.count);
		size_t left = cursor_left(&bytes);

		if (!left)
			return NULL;

		size_t length = strnlen((const char *)bytes.at, left);

		if (length < left && !string.count)
			return arena_string(&stream->arena, (const char *)bytes.at, length);
		vector_extend(&string, bytes.at, length);
		if (length < left)
			return arena_string(&stream->arena, string.items, string.count);
	}
}

const char *section_stream_string(struct section_stream *stream, uint64_t offset)
{
	begin_reading(stream);

	uint64_t *position = u64_map_at(&stream->string_positions, offset);

	if (!*position) {
		vector_push(&stream->strings, read_string(stream, offset));
		*position = stream->strings.count;
	}

	const char *string = stream->strings.items[*position - 1];

	pthread_mutex_unlock(&stream->lock);
	return string;
}

uint64_t section_stream_memory(const struct section_stream *stream)
{
	return stream->whole.count + stream->checkpoints.count * sizeof(*stream->deflate) +
	       WINDOW_SIZE;
}
