/** The samples that are shown, in time order, for each thread and event: what timelines draw. */
#pragma once

#include "util/select/subject.h"

struct track_sample {
	uint64_t time_ns;  // since the first sample of any track
	const struct entry *entry;
};

struct track {
	uint32_t event;
	int32_t pid, tid;  // or -1
	const char *name, *process_name;

	uint64_t period;
	VECTOR(struct track_sample) samples;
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
};

void tracks_request(struct request *request);

/** Samples without a time are put a millisecond apart, with a warning. */
void tracks_init(struct tracks *tracks, const struct subject *subject);
void tracks_fini(struct tracks *tracks);

/** The name of the track's event. */
const char *track_event_name(const struct track *track, const struct profile *profile);

/** Whether the track's periods are nanoseconds on a CPU. */
bool track_is_of_clock(const struct track *track, const struct profile *profile);
