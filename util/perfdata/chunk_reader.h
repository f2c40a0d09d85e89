/**
 * Reads the records of one chunk after another, in file order, into a buffer that it reuses. Each
 * thread has its own reader, and may take chunks in any order.
 *
 * Samples come out as perf counts them: one that carries counter values (leader sampling) becomes a
 * sample of each event whose counter moved, and deferred call chains are joined on.
 */
#pragma once

#include "util/perfdata/recording.h"

struct chunk_reader;

/** What a reader hands out. The head's type says which member it is. */
union record {
	struct record_head head;
	struct sample sample;
	struct sideband sideband;
};

#define RECORD_BIT(type) (UINT64_C(1) << (type))
/** Stands for all the types that perf writes itself. They have a head, and nothing more. */
#define RECORDS_OF_PERF RECORD_BIT(RECORD_FIRST_USER_TYPE - 1)

/** Stands for RECORD_AUXTRACE_ERROR, as the decoding of a trace makes it. */
#define RECORDS_OF_TRACE_ERRORS RECORD_BIT(RECORD_FIRST_USER_TYPE - 2)

/** Begins what a chunk_maker reads with. */
struct made_reader {
	uint64_t malformed;  // parts of chunks that could no longer be read
};

/** Makes the records of the last chunks, which are not in the file: those of a hardware trace. */
struct chunk_maker {
	size_t first_chunk;
	struct made_reader *(*new_reader)(const struct chunk_maker *maker, uint64_t wanted);
	void (*load)(struct made_reader *reader, size_t chunk);
	const union record *(*next)(struct made_reader *reader);
	void (*free)(struct made_reader *reader);
};

/** @wanted has a RECORD_BIT() for each kernel record type to hand out; the rest are skipped. */
struct chunk_reader *chunk_reader_new(const struct recording *recording, uint64_t wanted);
void chunk_reader_free(struct chunk_reader *reader);

MUST_CHECK struct error *chunk_reader_load(struct chunk_reader *reader, size_t chunk);

/**
 * The next record of the chunk, or NULL at its end. The struct is overwritten by the next call, but
 * what it points to stays good until the next chunk_reader_load().
 */
const union record *chunk_reader_next(struct chunk_reader *reader);

/** What is probably the call chain of the next record; else empty. It is only good as a hint. */
struct words chunk_reader_peek_chain(const struct chunk_reader *reader);

/** How many records this reader has passed over because they did not hold what they promised. */
uint64_t chunk_reader_malformed(const struct chunk_reader *reader);
