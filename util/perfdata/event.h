/** An event of a recording: what was counted, and what its samples hold. */
#pragma once

#include <linux/perf_event.h>

#include "util/base/vector.h"

/** A perf_event_attr of any size, in the host's byte order. What the file lacks is zero. */
struct attr {
	uint32_t type, size;
	uint64_t config, config1, config2, config3;
	uint64_t sample_period;	 // or the frequency, with ATTR_FREQ
	uint64_t sample_type, read_format, branch_sample_type;
	uint64_t flags;	 // the bit fields, at their little-endian positions: see attr_has()
	uint64_t sample_regs_user, sample_regs_intr;
	uint32_t sample_stack_user;
	int32_t clockid;
};

enum attr_flag {
	ATTR_INHERIT = 1,
	ATTR_EXCLUDE_USER = 4,
	ATTR_EXCLUDE_KERNEL = 5,
	ATTR_FREQ = 10,
	ATTR_SAMPLE_ID_ALL = 18,
	ATTR_EXCLUDE_CALLCHAIN_USER = 22,
	ATTR_USE_CLOCKID = 25,
	ATTR_DEFER_CALLCHAIN = 38,
};

static inline bool attr_has(const struct attr *attr, enum attr_flag flag)
{
	return (attr->flags >> flag) & 1;
}

struct event {
	struct attr attr;
	const char *name;  // never NULL once the recording is indexed
	struct u64_vector ids;

	// Members of a group are consecutive. An event on its own leads a group of one.
	uint32_t leader;	 // position of the group's first event
	uint32_t group_size;	 // in the leader
	const char *group_name;	 // in the leader; NULL for a group without a name

	uint64_t sample_records;  // known once the recording is indexed, as is the next
	uint64_t lost_samples;	  // from LOST_SAMPLES records
};
