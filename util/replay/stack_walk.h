/** From a sample to the addresses of its stack. */
#pragma once

#include "util/replay/hidden_callers.h"
#include "util/replay/stack_ends.h"

struct call {
	uint64_t address;  // as recorded; an unwound return address is already less 1
	uint8_t cpumode;
	/**
	 * A call that never returns can be the last instruction of its function, and the
	 * instruction after any call can belong to another line. So a return address is looked up
	 * at address - 1.
	 */
	bool is_return;
	bool is_restored;  // see hidden_callers.h
};

#define GAP_NAME "[gap]"

/** Stands for callers that a chain lacks. No chain has it, as its address would be a marker. */
#define GAP_CALL ((struct call){ PERF_CONTEXT_MAX, PERF_RECORD_MISC_USER, true, true })

static inline bool call_equal(const struct call *a, const struct call *b)
{
	return a->address == b->address && a->cpumode == b->cpumode && a->is_return == b->is_return;
}

static inline bool call_is_gap(struct call call)
{
	return call_equal(&call, &GAP_CALL);
}

static inline struct place call_place(const struct call *call, struct locator *locator)
{
	return locator_place(locator, call->cpumode, call->address - call->is_return);
}

/** One for each worker. A zeroed walk is ready. */
struct stack_walk {
	VECTOR(struct call) calls;  // innermost first
	struct stack_end end;
	struct stack_ends ends;	 // of every walk so far

	struct rule_cache rules;
	struct hidden_callers hidden;
	struct u64_vector unwound;
};

bool replay_has_stacks(const struct replay *replay);

/** Fills in the calls, and leaves @locator in the spaces that they are to be looked up in. */
void stack_walk_run(struct stack_walk *walk, struct locator *locator, const struct task *task,
		    const struct sample *sample);

/** Then puts the target and the source of each of the sample's branches between leaf and callers.
 */
void stack_walk_add_branches(struct stack_walk *walk, struct locator *locator,
			     const struct sample *sample);
void stack_walk_fini(struct stack_walk *walk);
