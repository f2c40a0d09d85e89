#include "util/perfdata/record_bytes.h"

#include "util/system/file.h"

enum {
	USUAL_SIZE = 1024  // what most records fit in, so that one read is enough
};

static int compare_position(const void *key, const void *item)
{
	uint64_t position = *(const uint64_t *)key;
	const struct chunk *chunk = item;

	return position < chunk->first_position ? -1
						: position - chunk->first_position >= chunk->size;
}

bool record_bytes_read(struct record_bytes *bytes, const struct recording *recording,
		       const struct record_head *head)
{
	const struct chunk *chunk =
		bsearch(&head->moment.position, recording->chunks.items, recording->chunks.count,
			sizeof(*chunk), compare_position);

	if (!chunk)
		return false;
	bytes->offset = chunk->offset + (head->moment.position - chunk->first_position);
	vector_reserve(&bytes->buffer, RECORD_MAX_SIZE);

	ssize_t got = file_read_at(chunk->fd, bytes->buffer.items, USUAL_SIZE, bytes->offset);

	if (got < RECORD_HEADER_SIZE)
		return false;
	bytes->raw = raw_record_at(bytes->buffer.items, recording->swap);
	if (got < bytes->raw.size)
		got = file_read_at(chunk->fd, bytes->buffer.items, bytes->raw.size, bytes->offset);
	bytes->raw = raw_record_at(bytes->buffer.items, recording->swap);
	return bytes->raw.size >= RECORD_HEADER_SIZE && got >= bytes->raw.size;
}
