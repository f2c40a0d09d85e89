/** Adds samples to a profile, whose frames are as yet unresolved. One for each worker. */
#pragma once

#include "util/replay/label_sources.h"
#include "util/replay/last_stack.h"
#include "util/replay/replay.h"
#include "util/replay/stack_walk.h"
#include "util/replay/trace_labels.h"

/** A slot of the cache that spares most frames of stacks a search of the maps and of the profile.
 */
struct cached_frame {
	uint64_t address;
	uint32_t context;  // the space, the cpumode and whether it is a return address
	frame_id frame;
};

// The frames that stand in an off-CPU stack for what is no code.
#define NO_STACK_NAME "[no stack]"
#define WAITING_NAME "[waiting for a CPU]"

enum {
	TALLY_BATCH = 64
};

struct tally {
	struct profile profile;

	const struct replay *replay;
	const struct request *request;
	struct locator locator;
	struct stack_walk walk;
	struct cached_frame *frame_cache;
	struct u32_vector dso_ids;  // by the machine's index; 0 until first met

	VECTOR(const struct label_source *) sources;
	struct trace_labels trace_labels;
	struct u64_vector label_values;	 // those of the sources, then those of tracepoints
	bool labels_are_of_task;
	struct task labelled_task;  // the task that the last labels were read from
	labels_id last_labels;

	// If a sample has no frame but its leaf, it can wait without changing the order of ids.
	bool has_only_leaves;
	struct leaf_entry waiting[TALLY_BATCH];
	size_t waiting_count;

	struct last_stack last_stack;		 // with the id of the stack at each level
	frame_id no_stack_frame, waiting_frame;	 // 0 until first needed
};

/** Labels of the request that no recording has are left out. */
void tally_init(struct tally *tally, const struct replay *replay, const struct request *request);
void tally_add(struct tally *tally, const struct sample *sample);

/** Adds time off the CPU to the first event. The thread left the CPU at @sample. */
void tally_add_stretches(struct tally *tally, const struct sample *sample, bool has_stack,
			 const struct stretches *stretches);

/** Only after this is every sample that was added in the profile. */
void tally_flush(struct tally *tally);
void tally_fini(struct tally *tally);
