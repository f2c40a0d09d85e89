/** Lists samples for merging into a profile, their frames unresolved. One for each worker. */
#pragma once

#include "util/profile/leaf_list.h"
#include "util/profile/stack_list.h"
#include "util/profile/timeline.h"
#include "util/replay/label_sources.h"
#include "util/replay/replay.h"
#include "util/replay/stack_walk.h"
#include "util/replay/trace_labels.h"

/** A slot of the cache that spares most frames of stacks a search of the maps and the profile. */
struct cached_frame {
	uint64_t address;
	uint32_t context;  // the space, the cpumode and whether it is a return address
	frame_id frame;
};

struct tally {
	struct profile profile;	 // of what the lists refer to; it has no entries
	bool has_only_leaves;	 // so the first list is used, and not the second
	struct leaf_list leaves;
	struct stack_list stacks;
	struct timeline_writer timeline;

	const struct replay *replay;
	const struct request *request;
	struct locator locator;
	struct stack_walk walk;
	struct cached_frame *frame_cache;
	unsigned cache_bits;
	uint64_t lookups, misses;
	struct u32_vector dso_ids;  // by the machine's index; 0 until first met

	VECTOR(const struct label_source *) sources;
	struct trace_labels trace_labels;
	struct u64_vector label_values;	 // those of the sources, then those of tracepoints
	bool labels_are_of_task;
	struct task labelled_task;  // the task that the last labels were read from
	labels_id last_labels;

	struct u32_vector frames;  // those of the last stack, outermost first
};

/** Labels of the request that no recording has are left out. @seed is for the timeline. */
void tally_init(struct tally *tally, const struct replay *replay, const struct request *request,
		uint64_t seed);
void tally_add(struct tally *tally, const struct sample *sample);

/** A hint that a sample with @chain is the next but one. Not for a tally of only leaves. */
void tally_foresee(const struct tally *tally, struct words chain);

/**
 * Instead of listing @sample, gives it as an entry of the tally's own profile, without a weight. It
 * has its labels, and the other parts that are asked for. The request must be for stacks.
 */
struct entry tally_entry(struct tally *tally, const struct sample *sample, bool with_leaf,
			 bool with_stack);

/** A frame that has a name and no code. */
frame_id marker_frame(struct profile *profile, const char *name);

void tally_fini(struct tally *tally);
