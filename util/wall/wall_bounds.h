/** What has to be known before the threads are followed: when, and for whom, the recording holds.
 */
#pragma once

#include "util/profile/request.h"
#include "util/profile/window.h"
#include "util/replay/replay.h"
#include "util/wall/switch_events.h"

struct wall_bounds {
	struct window window;	  // whose times are sorted, apart, and exclude their ends
	struct intervals losses;  // as struct thread_states takes them
	bool follows_none;	  // it is of chosen CPUs or cgroups
	const char *tids;	  // the list that perf record was given; or NULL
};

/** Call wall_bounds_fini() whether or not it succeeds. */
MUST_CHECK struct error *wall_bounds_init(struct wall_bounds *bounds, const struct replay *replay,
					  const struct request *request,
					  const struct switch_events *events);
void wall_bounds_fini(struct wall_bounds *bounds);

/** Whether every switch was recorded of a thread that perf listed as it began. */
bool wall_bounds_follow(const struct wall_bounds *bounds, int32_t pid, int32_t tid);
