/** An event of a recording: what was counted, and what its samples hold. */
#pragma once

#include <linux/perf_event.h>

#include "util/base/cursor.h"
#include "util/base/table.h"

/** A perf_event_attr of any size, in the host's byte order. What the file lacks is zero. */
struct attr {
	uint32_t type, size;
	uint64_t config, config1, config2, config3, config4;
	uint64_t sample_period;	 // or the frequency, with ATTR_FREQ
	uint64_t sample_type, read_format, branch_sample_type;
	uint64_t flags;	 // the bit fields, at their little-endian positions: see attr_has()
	uint64_t sample_regs_user, sample_regs_intr;
	uint32_t sample_stack_user;
	int32_t clockid;
	uint32_t wakeup_events, bp_type, aux_watermark, aux_sample_size, aux_action;
	uint16_t sample_max_stack;
	uint64_t sig_data;
};

enum attr_flag {
	ATTR_INHERIT = 1,
	ATTR_EXCLUDE_USER = 4,
	ATTR_EXCLUDE_KERNEL = 5,
	ATTR_EXCLUDE_HV = 6,
	ATTR_FREQ = 10,
	ATTR_PRECISE_IP = 15,  // two bits: see attr_precision()
	ATTR_SAMPLE_ID_ALL = 18,
	ATTR_EXCLUDE_HOST = 19,
	ATTR_EXCLUDE_GUEST = 20,
	ATTR_USE_CLOCKID = 25,
	ATTR_WRITE_BACKWARD = 27,
	ATTR_DEFER_CALLCHAIN = 38,
};

/** Bits that are newer than the oldest <linux/perf_event.h> we build with. */
enum {
	READ_FORMAT_LOST = 1 << 4,
	BRANCH_SAMPLE_COUNTERS = 1 << 19,
};

static inline bool attr_has(const struct attr *attr, enum attr_flag flag)
{
	return (attr->flags >> flag) & 1;
}

static inline unsigned attr_precision(const struct attr *attr)
{
	return (unsigned)bits_at(attr->flags, ATTR_PRECISE_IP, 2);
}

/** Reads an attr that takes up all of @bytes, whatever its own size field says. */
struct attr attr_decode(struct cursor bytes);

/** Where the fields of fixed position lie in an event's records. 0 means absent. */
struct record_layout {
	struct {
		uint8_t ip, tid, time, addr, id, cpu, period;
		uint8_t rest;  // where the fields of varying size begin
	} sample;	       // bytes from the start of the record
	struct {
		uint8_t tid, time, id, cpu;
		uint8_t size;
	} trailer;  // bytes back from the end of the record
	bool has_branch_counters;
	bool sample_is_in_raw;	// as BPF writes off-CPU samples
};

struct record_layout record_layout_of(const struct attr *attr);

/** The events whose samples are made from a hardware trace. */
enum made_event {
	NOT_MADE,
	MADE_INSTRUCTIONS,
	MADE_BRANCHES,	// the sample's addr is the target
	MADE_PSB,	// its addr is the offset in the trace
	MADE_CBR,	// its addr has the clock's ratio, and above that byte the nominal one
	MADE_EVENTS,
};

struct event {
	struct attr attr;
	const char *name;  // never NULL once the recording is indexed
	struct u64_vector ids;
	struct record_layout layout;

	// Members of a group are consecutive. An event on its own leads a group of one.
	uint32_t leader;	 // position of the group's first event
	uint32_t group_size;	 // in the leader
	const char *group_name;	 // in the leader; NULL for a group without a name

	uint64_t sample_records;    // known once the recording is indexed, as is the next
	uint64_t lost_samples;	    // from LOST_SAMPLES records
	uint64_t filtered_samples;  // dropped on purpose, by a BPF filter
	enum made_event made;
};

static inline bool attr_has_dumps(const struct attr *attr)
{
	return (attr->sample_type & PERF_SAMPLE_REGS_USER) &&
	       (attr->sample_type & PERF_SAMPLE_STACK_USER);
}

static inline bool attr_has_lbr_stacks(const struct attr *attr)
{
	return (attr->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
	       (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

/** So that the code between two branches of a stack ran straight through. */
static inline bool attr_has_all_branches(const struct attr *attr)
{
	return (attr->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
	       (attr->branch_sample_type & PERF_SAMPLE_BRANCH_ANY) && !attr_has_lbr_stacks(attr);
}

/** As chains, as dumps or in branch records. */
static inline bool event_has_stacks(const struct event *event)
{
	return (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) || attr_has_dumps(&event->attr) ||
	       attr_has_lbr_stacks(&event->attr);
}
