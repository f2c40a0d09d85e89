/** Why a thread slept, by the names of the functions on its stack or on that of its waker. */
#pragma once

#include "util/profile/profile.h"
#include "util/profile/wall_time.h"
#include "util/replay/replay.h"

/** One for each worker. Set the first two members and zero the rest. */
struct sleep_causes {
	const struct replay *replay;
	const struct profile *profile;	// whose frames are as yet unresolved
	VECTOR(uint8_t) of_frame;	// plus 1; 0 until first met
};

/** What a waker's stack gives if it is killing the other threads of its process. */
#define ENDS_PROCESS CAUSES

/** The innermost frame that tells decides. */
enum cause sleep_cause_of(struct sleep_causes *causes, stack_id stack);

static inline void sleep_causes_fini(struct sleep_causes *causes)
{
	vector_fini(&causes->of_frame);
}
