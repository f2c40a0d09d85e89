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
#include "util/unwind/call_sites.h"

/** What stands between a leaf and the next frame of its chain. Zeros if nothing does. */
struct hidden_caller {
	uint64_t offset;  // of a caller, in the DSO of that next frame; or 0
	bool is_return;	  // it is the end of the caller's one call of the leaf, and not its start
	bool has_gap;	  // other callers may stand directly above the leaf
};

struct known_dso {
	struct image *image;  // NULL until first met
	bool is_go;
};

/** What one worker has worked out. A zeroed one is ready. */
struct hidden_callers {
	struct interner questions;
	VECTOR(struct hidden_caller) answers;
	VECTOR(struct known_dso) dsos;	// by index
	struct call_sites sites;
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
