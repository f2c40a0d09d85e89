/** The samples that are shown, in time order, for each thread and event: what timelines draw. */
#pragma once

#include "util/select/subject.h"

struct track_sample {
	uint64_t time_ns;  // since the first sample of any track
	uint64_t period;
	uint32_t entry;	 // a position in the selection
	uint32_t track;
};

struct track {
	uint32_t event;
	int32_t pid, tid;  // or -1
	const char *name, *process_name;

	uint64_t period;
	uint64_t first_sample, sample_count;  // its part of the spool
};

static inline uint64_t track_hash(const struct track *track)
{
	return hash_pair((uint64_t)track->event << 32 | (uint32_t)track->tid,
			 (uintptr_t)track->name + (uint32_t)track->pid);
}

// The name counts, as a tid may be used again. The profile has interned it.
static inline bool track_equal(const struct track *a, const struct track *b)
{
	return a->event == b->event && a->pid == b->pid && a->tid == b->tid && a->name == b->name;
}

DEFINE_TABLE(track_table, struct track, track_hash, track_equal);

struct tracks {
	VECTOR(struct track) all;  // by event, pid and tid; one is there even if it has no samples
	size_t heaviest;	   // among those of the first event
	bool has_several_events;
	struct spool *samples;	// by track and time
	uint64_t start_ns;
};

void tracks_request(struct request *request);

/** Samples without a time are put a millisecond apart, with a warning. */
void tracks_init(struct tracks *tracks, const struct subject *subject);

/** Frees the tracks, and tells whether any samples failed to be read. */
MUST_CHECK struct error *tracks_finish(struct tracks *tracks, const struct subject *subject);

struct track_reader {
	struct spool_reader spool;
	uint64_t start_ns, untimed_ns;
};

/** Any number may read side by side. */
struct track_reader track_reader_of(const struct tracks *tracks, const struct track *track);
bool track_next(struct track_reader *reader, struct track_sample *sample);
void track_reader_fini(struct track_reader *reader);

/** The name of the track's event. */
const char *track_event_name(const struct track *track, const struct profile *profile);

/** Whether the track's periods are nanoseconds on a CPU. */
bool track_is_of_clock(const struct track *track, const struct profile *profile);
