/** What an input holds of each recording, by which a repeat is told from another part of one. */
#pragma once

#include "util/profile/profile.h"

/** The samples of one event in one run: all of them, or those of one thread. */
struct run_part {
	uint64_t id;
	uint64_t parent;  // of a thread's part; 0 in that of all threads
	struct weight weight;
	uint64_t checksum;   // of where a thread's samples fell
	bool lacks_threads;  // there are no parts for them
	const char *input;   // that first had it
};

static inline uint64_t run_part_hash(const struct run_part *part)
{
	return part->id;
}

static inline bool run_part_equal(const struct run_part *a, const struct run_part *b)
{
	return a->id == b->id;
}

DEFINE_TABLE(run_parts, struct run_part, run_part_hash, run_part_equal);

static inline uint64_t run_part_id(uint64_t run_hash, const struct profile_event *event)
{
	return hash_pair(run_hash, hash_string(event->name));
}
