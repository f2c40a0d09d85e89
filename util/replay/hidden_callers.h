/**
 * The callers that a walk of frame pointers misses.
 *
 * While a function has no frame, the frame pointer is still that of a caller, whose own return
 * address comes next in the chain. So main -> update -> memcmp is recorded as main -> memcmp. The
 * unwind table says that memcmp has no frame, the call before the return address into main says
 * that update is running, and the code of update says whether it calls memcmp itself.
 */
#pragma once

#include "util/replay/locator.h"
#include "util/unwind/unwinder.h"

/** What stands between a leaf and the next frame of its chain. Zeros if nothing does. */
struct hidden_caller {
	uint64_t offset;  // of a caller, in the DSO of that next frame; or 0
	bool is_return;	  // it is the end of the caller's one call of the leaf, and not its start
	bool has_gap;	  // other callers may stand directly above the leaf
};

/** The function at the target of a call or a jump. */
struct call_target {
	uint64_t target, start;
	bool exists, may_jump;	// out of itself
};

static inline uint64_t call_target_hash(const struct call_target *callee)
{
	return hash_u64(callee->target);
}

static inline bool call_target_equal(const struct call_target *a, const struct call_target *b)
{
	return a->target == b->target;
}

DEFINE_TABLE(call_targets, struct call_target, call_target_hash, call_target_equal);

struct known_dso {
	struct image *image;  // NULL until first met
	bool is_go;
	struct call_targets targets;
};

/** A question about a leaf and another place, and what was found. */
struct hidden_answer {
	uint64_t leaf, other;
	uint32_t leaf_dso, other_dso, question;
	struct hidden_caller found;
};

static inline uint64_t hidden_answer_hash(const struct hidden_answer *answer)
{
	return hash_pair(answer->leaf ^ (uint64_t)answer->leaf_dso << 40 ^
				 (uint64_t)answer->question << 32,
			 answer->other ^ (uint64_t)answer->other_dso << 40);
}

static inline bool hidden_answer_equal(const struct hidden_answer *a, const struct hidden_answer *b)
{
	return a->leaf == b->leaf && a->other == b->other && a->leaf_dso == b->leaf_dso &&
	       a->other_dso == b->other_dso && a->question == b->question;
}

DEFINE_TABLE(hidden_answers, struct hidden_answer, hidden_answer_hash, hidden_answer_equal);

/** What one worker has worked out. A zeroed one is ready. */
struct hidden_callers {
	struct hidden_answers answers;
	uint64_t hits;
	VECTOR(struct known_dso) dsos;	// by index
};

/** Two frames that follow each other in a chain. Both are in code. */
struct chain_link {
	struct place leaf, call;  // the latter is a return address less 1
	bool is_probe;		  // newer kernels find the caller of a probed function themselves
};

struct hidden_caller hidden_callers_find(struct hidden_callers *callers,
					 const struct replay *replay, struct rule_cache *rules,
					 struct chain_link link);
void hidden_callers_fini(struct hidden_callers *callers);
