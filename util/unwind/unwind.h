/** User stacks from a sample's registers and its copy of the stack. */
#pragma once

#include "util/unwind/unwinder.h"

/** Why a stack goes no further. */
enum stack_cause {
	STACK_WHOLE,  // it reached its root, or it is a chain that ended by itself
	STACK_DUMP_TOO_SMALL,
	STACK_DUMP_FAILED,  // the kernel copied less than there was room for
	STACK_NO_FILE,
	STACK_NO_TABLE,
	STACK_LOST,  // the tables led to something that is no caller
	STACK_NO_REGISTERS,
	STACK_UNKNOWN_ARCH,
	STACK_LBR_FULL,
	STACK_CHAIN_FULL,     // the kernel stopped at the event's sample_max_stack
	STACK_NOT_DELIVERED,  // its user part was deferred, and never came
	STACK_TRACE_GAP,      // the calls lie before a hardware trace begins, or before a loss
	STACK_TRACE_CUT,      // at the depth that was asked of a trace
};

struct stack_end {
	enum stack_cause cause;
	const struct dso *dso;	// for STACK_NO_FILE and STACK_NO_TABLE
};

/** Where a worker finds the code of one sample's process. */
struct unwind_context {
	struct unwinder *unwinder;
	struct rule_cache *cache;
	const struct machine *machine;
	space_id space;
};

/** The user pc among the registers of @sample, if it is there. */
bool unwind_user_pc(const struct unwinder *unwinder, const struct sample *sample, uint64_t *pc);

/**
 * Appends the user frames to @addresses, innermost first. An interrupted pc is given as it is, and
 * a return address less 1, which is inside its call.
 */
struct stack_end unwind_stack(const struct unwind_context *context, const struct sample *sample,
			      struct u64_vector *addresses);

/** Whether the call at @address is known to have no caller. */
bool unwind_is_root(const struct unwind_context *context, uint64_t address);

/**
 * A walk of frame pointers misses the caller of a function that has not stored its link register.
 * If that is so at @pc and the register was sampled, this gives the return address; else 0.
 */
uint64_t unwind_leaf_caller(const struct unwind_context *context, const struct sample *sample,
			    uint64_t pc);
