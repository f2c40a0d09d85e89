/** Follows the flow of control through one piece of a trace, by its packets and the code. */
#pragma once

#include "util/itrace/trace.h"

enum step_kind {
	STEP_CODE,  // some instructions ran, or a branch was taken, or both
	STEP_RUN,   // a new run begins
	STEP_LOSS,  // what ran from here on is not known
	STEP_END,
};

struct step {
	enum step_kind kind;
	enum trace_error loss;
	uint64_t skipped;  // instructions that ran before it, with nothing of note among them

	uint64_t ip;
	const struct block
		*block;	    // that begins there; NULL if one instruction is all that is known
	uint32_t count;	    // of its instructions that ran
	uint16_t flags;	    // TRACED_*, if it ends with a branch that was taken
	uint64_t from, to;  // of that; either is 0 if it lies outside the trace
	struct stack_change change;
};

enum flow_state {
	FLOW_STARTING,
	FLOW_ON,
	FLOW_OFF,
	FLOW_LOST,	  // until the next address that has code
	FLOW_OVERFLOWED,  // until the processor says where it is
	FLOW_OVER,
};

enum {
	FLOW_RETURNS = 64  // that the processor remembers
};

struct flow {
	// As of the end of the last step.
	struct task task;
	uint64_t time_ns;
	uint64_t instructions, branches;
	uint64_t cycles, timed_instructions;  // how many had run when cycles were last counted
	uint8_t ratio;
	uint64_t lost_bytes[TRACE_ERRORS];

	const struct trace *trace;
	const struct piece *piece;
	struct byte_vector bytes;
	struct packets packets;	 // one ahead of the flow
	enum flow_state state;
	enum trace_error loss;	// the last
	uint64_t ip;
	enum code_mode mode;
	const struct block *block;  // at that address, or NULL if that has yet to be found
	uint64_t bits;		    // of a TNT packet, from the top
	uint32_t bit_count;
	uint32_t unguided;  // blocks since the last packet
	struct remembered_call {
		uint64_t end;
		const struct block *block;
	} returns[FLOW_RETURNS];
	uint32_t return_top, return_count;

	const struct turn *turn;
	uint64_t until_ns;  // when the run ends
	struct cached_block *cache;
};

/** @flow is zeroed at first, and may then go through any pieces of the one trace. */
MUST_CHECK struct error *flow_start(struct flow *flow, const struct trace *trace,
				    const struct piece *piece);

/**
 * Takes the next step. On the way it may pass over up to @skippable instructions that ran before
 * @until_ns, as long as their only branches are direct jumps within a function.
 */
void flow_next(struct flow *flow, uint64_t skippable, uint64_t until_ns, struct step *step);

/** The DSO that the current task has at @address, or NULL. */
const struct dso *flow_dso_at(const struct flow *flow, uint64_t address);

void flow_fini(struct flow *flow);

/** Whether a branch with @flags becomes a sample, in whatever function it is. */
static inline bool branch_is_wanted(const struct itrace_options *options, uint16_t flags)
{
	uint16_t wanted = (options->calls ? TRACED_CALL | TRACED_ASYNC | TRACED_END : 0) |
			  (options->returns ? TRACED_RETURN | TRACED_BEGIN : 0) |
			  (options->tail_calls ? TRACED_ENTERS | TRACED_UNWINDS : 0);

	return options->branches && flags & (wanted ?: TRACED_BRANCH);
}

static inline bool address_is_kernel(uint64_t address)
{
	return address >> 63;
}
