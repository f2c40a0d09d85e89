/** The calls that are open. A lane holds those of one thread, or that of one value of the key. */
#pragma once

#include "util/latency/pairing_steps.h"

struct open_call {
	uint32_t callee, path;
	uint32_t namesake;  // the innermost call of the same callee around it, from 1; or 0
	uint32_t first_place;
	int32_t pid, tid;
	const char *comm;
	bool is_shown, is_in_user_space;

	// In a hardware trace:
	uint32_t frame_depth;
	bool has_frame;	 // it was called, so it has somewhere to return to
};

struct lane {
	uint64_t id;
	VECTOR(struct open_call) calls;	 // outermost first
	struct u64_vector costs;	 // the clocks, and then the accounts of each call
	struct places places;
	struct u64_map innermost;  // by callee, the position of that call; or 0
	size_t stale_calls;  // the outermost, which were made by a program that exec has replaced

	// As of its last entry or exit.
	int32_t cpu;
	uint64_t lost;
	bool is_in_kernel;  // known only of a hardware trace
};

static inline uint64_t lane_hash(const struct lane *lane)
{
	return hash_u64(lane->id);
}

static inline bool lane_equal(const struct lane *a, const struct lane *b)
{
	return a->id == b->id;
}

DEFINE_TABLE(lane_table, struct lane, lane_hash, lane_equal);

/** Set the first four, and zero the rest. */
struct pairing_lanes {
	struct pairing *pairing;
	pairing_consumer *consume;
	void *context;
	size_t most_depth;  // or 0 for the usual

	struct lane_table table;
	size_t sweep_at;
	struct u64_map path_of_call;
	uint64_t paired;
};

/** Counts the calls that are still open as unpaired. */
void pairing_lanes_fini(struct pairing_lanes *lanes);

/** The lane is added if it is new, and is good until the next call. */
struct lane *pairing_lanes_get(struct pairing_lanes *lanes, uint64_t id);

/** Where time and each counter stand. The caller moves them on, and never back. */
static inline uint64_t *lane_clocks(const struct lane *lane)
{
	return lane->costs.items;
}

/** The position, from 1, of the innermost open call of @callee; or 0. */
size_t lane_find(const struct lane *lane, uint32_t callee);

/** @places are those of the step's decoder. */
void lane_open(struct pairing_lanes *lanes, struct lane *lane, uint32_t callee,
	       const struct pairing_step *step, const struct places *places);

/** Ends the innermost call, and hands it out. */
void lane_close(struct pairing_lanes *lanes, struct lane *lane);

/** Counts all but the outermost @kept calls as unpaired. */
void lane_drop(struct pairing_lanes *lanes, struct lane *lane, size_t kept);
