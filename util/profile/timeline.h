/**
 * The time of every sample, kept beside a profile and out of memory.
 *
 * With times as labels, a profile has an entry for each sample. With a timeline, the "time" label
 * of an entry holds a *key* in their place, and the timeline lists each sample's key, time and
 * weight. Merging, matching and selecting all carry labels along, so none of them knows of this.
 * A key is a hash of the entry's contents, on which workers agree without a lock.
 */
#pragma once

#include <stdatomic.h>

#include "util/profile/profile.h"
#include "util/system/spool.h"

/** All the inputs of a query share one. */
struct timeline {
	struct spool *samples;	// in no order; NULL until timeline_init()
	atomic_uint passes;
};

void timeline_init(struct timeline *timeline);
void timeline_fini(struct timeline *timeline);

/** A number to begin the keys of one input with, so that they differ from those of others. */
uint64_t timeline_new_seed(struct timeline *timeline);

struct keyed_sample {
	uint64_t key, time_ns;
	struct weight weight;
};

/** Adds the samples of one worker. */
struct timeline_writer {
	struct timeline *timeline;  // NULL if there is none, or if the samples have no time label
	size_t label;
	uint64_t seed;
	VECTOR(struct keyed_sample) pending;
};

/** @timeline may be NULL. @profile has declared its labels. */
void timeline_writer_init(struct timeline_writer *writer, struct timeline *timeline, uint64_t seed,
			  const struct profile *profile);
void timeline_writer_fini(struct timeline_writer *writer);

/**
 * Lists a sample, and gives its @entry the labels @values with a key in place of the time. @code
 * is a hash of its leaf and its stack.
 */
void timeline_add(struct timeline_writer *writer, struct profile *profile, uint64_t code,
		  uint64_t *values, struct entry *entry);

struct timeline_sample {
	uint64_t time_ns;  // or LABEL_ABSENT
	uint64_t entry;	   // a position among the entries that the reader was given
	struct weight weight;
};

/** Gives the samples of some entries in no order. Those of an entry without times come as one. */
struct timeline_reader {
	struct spool_reader spool;
	struct u64_map entry_of_key;
	VECTOR(struct timeline_sample) untimed;
};

void timeline_reader_init(struct timeline_reader *reader, const struct timeline *timeline,
			  const struct profile *profile, const struct entry *entries, size_t count);
void timeline_reader_fini(struct timeline_reader *reader);
bool timeline_next(struct timeline_reader *reader, struct timeline_sample *sample);
