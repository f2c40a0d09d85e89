/**
 * What a thread's counters gained from one entry or exit to the next.
 *
 * Every probe leads a group with counters of its own, and has one such group for each CPU or thread
 * that perf opened it on: a slot. The counters of one name in one slot started together, so any of
 * them tells where all stand.
 */
#pragma once

#include "util/perfdata/recording.h"

struct pairing_counters {
	const struct recording *recording;
	struct u64_map slot_of_id;
	struct u64_map births;	// how often each tid was given out
	// These are keyed by hashes, which include the thread if each counts on its own.
	struct u64_map totals;	     // of each counter
	struct u64_map highest;	     // of those of a name in a slot
	struct u64_map last_reader;  // likewise: the thread
	struct u64_map last_slot;    // of a name in a thread
};

void pairing_counters_init(struct pairing_counters *counters, const struct recording *recording);
void pairing_counters_fini(struct pairing_counters *counters);

void pairing_counters_note_birth(struct pairing_counters *counters, int32_t tid);

/**
 * Takes the sample of a counter, whose name has the number @name. Gives 0 where the gain cannot be
 * known to be the thread's since its last reading, as when it has moved to another CPU.
 */
uint64_t pairing_counters_take(struct pairing_counters *counters, const struct sample *sample,
			       uint32_t name);
