/**
 * `perf record`, attached to processes of ours. Its own workload is `cat`: an echo from that tells
 * that sampling has begun, and the end of its input ends the recording, even if we were killed.
 */
#pragma once

#include <sys/types.h>

#include "util/base/error.h"

enum stack_method {
	STACKS_NONE,
	STACKS_FP,
	STACKS_DWARF,
	ONLY_SWITCHES,	// and next to no samples, so that it costs no time
};

/** A zeroed one is ready. It may be started again once it has been stopped. */
struct recorder {
	pid_t pid;
	int socket, messages;
	// These are learnt from refusals.
	unsigned most_buffer_kib;  // or 0
	bool is_user_only;
};

/** Records the @pids, a list with commas, and their descendants into the empty file @data. */
MUST_CHECK struct error *recorder_start(struct recorder *recorder, const char *pids,
					enum stack_method stacks, int data);

/** Returns once the file is complete. It does nothing to one that is not running. */
MUST_CHECK struct error *recorder_stop(struct recorder *recorder);
