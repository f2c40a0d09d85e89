/**
 * The records of a recording in time order, on all cores.
 *
 * Time is cut into spans. The index knows each chunk's range, so a worker can gather a span's
 * records from the few chunks that touch it, and sort them, with no help from the others and no
 * trust in FINISHED_ROUND. A chunk that straddles a cut is read on both sides of it.
 */
#pragma once

#include "util/perfdata/chunk_reader.h"
#include "util/profile/window.h"
#include "util/replay/replay.h"

/** Consecutive records of the stream. They stay good until the batch has been finished. */
struct batch {
	VECTOR_FIELDS(const union record *);
};

/**
 * The record after that at @position, or NULL. A batch is larger than a core's cache, so this also
 * starts to fetch the few that follow.
 */
const union record *batch_look_ahead(const struct batch *batch, size_t position);

struct ordered_consumer {
	uint64_t wanted;  // a RECORD_BIT() for each type of record
	void *context;
	/** Runs for many batches side by side. @worker is below the replay's jobs. May be NULL. */
	void (*prepare)(void *context, unsigned worker, const struct batch *batch);
	/** Then runs on the same worker, one batch at a time, in order. False ends the stream. */
	bool (*finish)(void *context, unsigned worker, const struct batch *batch);
	bool keeps_file_order;	// in place of that of time
};

/** Records outside @window are left out. */
MUST_CHECK struct error *ordered_stream_run(const struct replay *replay,
					    const struct window *window,
					    const struct ordered_consumer *consumer);
