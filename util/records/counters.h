/**
 * The counter values that samples carry with PERF_SAMPLE_READ (leader sampling).
 *
 * They are running totals, and a sample weighs what a counter gained since the one before. So that
 * chunks can be read in any order, the index notes where each counter stood when a chunk began.
 * If the file does not have the readings in order of time, it notes every gain instead.
 */
#pragma once

#include "util/records/event.h"

struct counter {
	uint64_t id;
	int32_t tid;  // COUNTER_SHARED unless each thread counts on its own
	uint64_t value;

	// While indexing:
	size_t noted_for;  // the last chunk that has its start, counting from 1
	uint64_t read_ns;  // when it was last read
	uint64_t gains;	   // how many readings have moved it
};

enum {
	COUNTER_SHARED = -1
};

static inline uint64_t counter_hash(const struct counter *counter)
{
	return hash_pair(counter->id, (uint32_t)counter->tid);
}

static inline bool counter_equal(const struct counter *a, const struct counter *b)
{
	return a->id == b->id && a->tid == b->tid;
}

DEFINE_TABLE(counter_table, struct counter, counter_hash, counter_equal);

/** The values in one sample that are yet to be taken. */
struct readings {
	const uint8_t *next;
	size_t count;
	uint8_t stride, id_offset;
	bool swap;
	int32_t tid;
};

/** Steps @cursor over the READ block of a sample of thread @tid. Leaves out values without ids. */
struct readings readings_decode(struct cursor *cursor, const struct attr *attr, int32_t tid);

/** Takes the next of the readings, which must have one left. */
struct counter readings_take(struct readings *readings);

/** Moves @counter to @value, and returns what it gained. */
uint64_t counter_advance(struct counter *counter, uint64_t value);
