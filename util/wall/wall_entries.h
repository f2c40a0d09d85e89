/** Makes the entries of a profile from stretches: their labels, and the frames that mark states. */
#pragma once

#include "util/profile/profile.h"
#include "util/profile/request.h"
#include "util/profile/timeline.h"
#include "util/replay/replay.h"
#include "util/wall/thread_states.h"

#define BLOCKED_NAME "[blocked throughout]"

enum wall_label {
	WALL_TIME,
	WALL_STATE,
	WALL_CAUSE,
	WALL_WAKER,
	WALL_WAKER_TID,
	WALL_WAKER_STACK,
	WALL_FUTEX,
	WALL_PARALLELISM,
	WALL_LABELS,
};

struct wall_entries {
	struct profile *profile;
	const struct request *request;
	const struct replay *replay;
	const struct thread_states *states;
	ptrdiff_t labels[WALL_LABELS];	// positions in the profile; -1 unless asked for
	struct u64_vector values;
	struct timeline_writer timeline;
	struct u64_map frames, strings;	 // by the address of a literal
	struct u32_vector thread_names;	 // plus 1
};

/** Whether the label called @name is given by a stretch, and not by a record. */
bool wall_entries_give(const struct request *request, const char *name);

/** Declares the labels that it gives. The profile has all its others already. */
void wall_entries_init(struct wall_entries *entries, struct profile *profile,
		       const struct request *request, const struct replay *replay,
		       const struct thread_states *states);
void wall_entries_fini(struct wall_entries *entries);

/** The entry of @stretch, without a weight or a time. */
struct entry wall_entry_of(struct wall_entries *entries, const struct wall_stretch *stretch);

/** Adds @entry to the profile, and to the timeline if one is kept. */
void wall_entries_add(struct wall_entries *entries, struct entry entry);

/** @labels with one more, if that was asked for. */
labels_id wall_entry_label(struct wall_entries *entries, labels_id labels, enum wall_label label,
			   uint64_t value);
