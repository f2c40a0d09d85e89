/**
 * Decodes the zstd stream that compressed records carry, indexes the records that come out, and
 * keeps them in a temporary file, from which chunks are then read like any others.
 */
#pragma once

#include <zstd.h>

#include "util/perfdata/indexer.h"
#include "util/system/parallel.h"

/** A write that may go on while the next buffer is filled. It costs as much as the decoding. */
struct pending_write {
	struct background background;
	int fd;
	uint8_t *bytes;
	size_t size;
	int failure;  // an errno
};

/** One that is zeroed but for its first two members is ready. */
struct decompressor {
	struct indexer *indexer;
	bool may_use_thread;

	ZSTD_DCtx *zstd;
	bool damaged;  // the stream is not zstd, or what came out is not records
	bool is_within_block;
	uint64_t fed;  // bytes of all payloads
	uint8_t *buffer;
	size_t filled, indexed;	 // bytes of the buffer; a record can be split between payloads
	uint64_t buffer_offset;	 // where in the file the buffer belongs
	struct pending_write write;
};

MUST_CHECK struct error *decompressor_feed(struct decompressor *decompressor,
					   struct cursor payload);

/** Gets ready for another stream. Returns whether this one ended with a whole record. */
bool decompressor_end_stream(struct decompressor *decompressor);

/** Completes the temporary file, and frees the decompressor's memory. */
MUST_CHECK struct error *decompressor_finish(struct decompressor *decompressor);
