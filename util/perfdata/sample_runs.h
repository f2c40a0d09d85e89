/**
 * Nearly all of a recording is runs of samples from one ring buffer, of which the index needs only
 * the count and the range of time. Workers measure them ahead, in stretches whose first record is
 * not known yet. The indexer uses a run if it comes to a record exactly where the run begins.
 */
#pragma once

#include "util/records/event.h"

enum {
	MOST_RUN_IDS = 8  // a ring buffer has one for each event
};

struct sample_run {
	const uint8_t *bytes;
	uint32_t count, size;
	uint64_t first_ns, last_ns;
	uint32_t id_count;
	struct run_share {
		uint64_t id;  // 0 if the samples have none
		uint32_t count;
	} shares[MOST_RUN_IDS];
};

struct sample_runs {
	VECTOR_FIELDS(struct sample_run);  // in the order of their bytes
	size_t next;			   // the first that has not been passed
	struct record_layout layout;	   // that they were measured by; zeroed to measure none
};

/**
 * Replaces @runs with those in the @size bytes at @bytes. It also brings the start of each record
 * there into this core's cache.
 */
void sample_runs_foresee(struct sample_runs *runs, const uint8_t *bytes, size_t size, bool swap);

/**
 * The run that was foreseen to begin at @bytes and ends within @room, or NULL. Calls must be in the
 * order of their bytes.
 */
const struct sample_run *sample_runs_at(struct sample_runs *runs, const uint8_t *bytes,
					size_t room);

/**
 * Measures the samples of one id that begin at @bytes. They end within @room, and at the first
 * record from @limit on, or where the next of @runs begins. @runs may be NULL.
 */
void sample_runs_measure(const struct sample_runs *runs, const uint8_t *bytes, size_t room,
			 const struct record_layout *layout, size_t limit, struct sample_run *run);
