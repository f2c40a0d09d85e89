/**
 * Where and when a recording was made, as far as that can be told here. trust.h judges files by it.
 *
 * Records are timed from boot, and files by the wall clock. Unless the recording ties the two, the
 * times of its own file bound the difference, and each question is answered with the bound that
 * favours the file in question. Once made it never changes, so any thread may read it.
 */
#pragma once

#include <time.h>

#include "util/perfdata/recording.h"

enum recorded_host {
	HOST_UNNAMED,  // as when the recorder was killed
	HOST_THIS,
	HOST_OTHER,
};

/** By the clock of the records; 0 for what happened outside the recording. */
struct process_life {
	uint64_t born_ns, exited_ns;
};

/** Its times are nanoseconds of the wall clock. */
struct origin {
	const struct recording *recording;
	bool believes_all;	  // --trust-files
	const char *stored_root;  // as in the symbol options
	enum recorded_host host;
	int64_t created_ns;  // when the recording's file was; or 0
	int64_t ended_ns;    // the recording was over by then
	uint64_t last_record_ns;
	int64_t least_offset_ns, most_offset_ns;  // of the wall clock from that of the records
	struct u64_map births, exits;		  // by pid
};

/** @recording is indexed, and outlives @origin. */
void origin_init(struct origin *origin, const struct recording *recording, bool believes_all);
void origin_fini(struct origin *origin);

struct process_life origin_life(const struct origin *origin, int32_t pid);

/** The bounds of the wall-clock time of a record. */
int64_t origin_earliest(const struct origin *origin, uint64_t record_ns);
int64_t origin_latest(const struct origin *origin, uint64_t record_ns);

enum recorded_host origin_host(const struct features *features);

/** When the process that has @pid now began; 0 if there is none. */
int64_t origin_start_of_running(int32_t pid);

/** Times that no file has are cut to some 70 years around now, so that sums cannot overflow. */
static inline int64_t origin_ns(int64_t seconds, int64_t nanoseconds)
{
	return (int64_t)(min_u64(seconds < 0 ? 0 : seconds, UINT32_MAX) * NS_PER_SECOND) +
	       nanoseconds;
}
