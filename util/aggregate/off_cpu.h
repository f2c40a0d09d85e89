/**
 * The offcpu event. The absences are found first, which needs time order but no stacks. The sample
 * pass then meets the record at which each began, and so unwinds on all cores as for any event.
 */
#pragma once

#include "util/aggregate/absences.h"
#include "util/aggregate/switch_events.h"
#include "util/aggregate/tally.h"

struct off_cpu {
	struct absences absences;
	struct window window;  // whose times are sorted, apart, and exclude their last nanosecond
	uint64_t slice_ns;     // at whose multiples absences are cut; or 0
};

/** Warns of what the event lacks. Call off_cpu_fini() whether or not it succeeds. */
MUST_CHECK struct error *off_cpu_init(struct off_cpu *off_cpu, const struct replay *replay,
				      const struct request *request);
void off_cpu_fini(struct off_cpu *off_cpu);

struct profile_event off_cpu_event(const struct off_cpu *off_cpu, const struct replay *replay);

/** Adds the absences that began in a chunk. @reader hands out samples and switch records. */
MUST_CHECK struct error *off_cpu_read_chunk(const struct off_cpu *off_cpu, size_t chunk,
					    struct chunk_reader *reader, struct tally *tally);
