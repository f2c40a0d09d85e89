#include "util/replay/run_name.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/system/file.h"

static struct run_name name_of(uint64_t hash)
{
	struct run_name name;

	snprintf(name.text, sizeof(name.text), "%016" PRIx64, hash);
	return name;
}

static uint64_t hash_chunk(const struct chunk *chunk)
{
	AUTO_FREE void *bytes = xmalloc(chunk->size);
	ssize_t got = file_read_at(chunk->fd, bytes, chunk->size, chunk->offset);

	return hash_bytes(bytes, got < 0 ? 0 : got);
}

// Records hold times and process ids, so the two ends tell runs apart as well as the whole would.
struct run_name run_name_of_recording(const struct recording *recording)
{
	uint64_t hash = hash_string(recording->features.hostname);

	vector_each(chunk, &recording->chunks) {
		hash = hash_pair(hash, hash_pair(chunk->last_ns, chunk->sample_records));
		if (chunk == recording->chunks.items || chunk == &vector_last(&recording->chunks))
			hash = hash_pair(hash, hash_chunk(chunk));
	}
	return name_of(hash);
}

struct run_name run_name_of_bytes(const struct text *bytes)
{
	return name_of(hash_bytes(bytes->items, bytes->count));
}
