/**
 * Where events may be missing, so that an entry before and an exit after need not be one call's.
 *
 * The kernel reports a loss only when it next writes to that CPU's buffer. By then a thread may
 * have gone on elsewhere, so the losses are gathered beforehand.
 */
#pragma once

#include "util/profile/window.h"
#include "util/replay/replay.h"

struct loss {
	int32_t cpu;
	uint64_t after_ns, reported_ns;	 // the times of the sample before it, and of its record
};

struct pairing_gaps {
	VECTOR(struct loss) losses;  // by CPU, then by time
	const struct window *window;
};

/** Reads the recording only if it lost something. Call pairing_gaps_fini() even if it fails. */
MUST_CHECK struct error *pairing_gaps_find(struct pairing_gaps *gaps, const struct replay *replay,
					   const struct window *window);
void pairing_gaps_fini(struct pairing_gaps *gaps);

/** Whether @cpu may have lost events by @time_ns that it has yet to report. */
bool pairing_gaps_is_losing(const struct pairing_gaps *gaps, int32_t cpu, uint64_t time_ns);

/** Whether the window leaves out something between two times that it holds. */
bool pairing_gaps_window_skips(const struct pairing_gaps *gaps, uint64_t from_ns, uint64_t to_ns);
