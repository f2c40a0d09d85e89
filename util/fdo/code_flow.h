/** The counts of a binary, dealt out to its functions and their instructions. */
#pragma once

#include "util/disasm/decoded.h"
#include "util/fdo/code_counts.h"
#include "util/symbols/image.h"

struct flow_instruction {
	uint64_t offset;
	uint64_t count;	 // of its samples, or of the times that it ran

	// These are known only from ranges.
	uint64_t onward;  // how often it went straight on to the next
	enum instruction_kind kind;
	bool is_direct;	     // a jump or a call that names its target
	bool always_leaves;  // it cannot go on to the next
	bool begins_block;   // a basic one, which a call does not end
};

struct flow_function {
	struct symbol symbol;
	/** In order. From samples, those that have some; from ranges, all. */
	VECTOR(struct flow_instruction) instructions;
};

struct code_flow {
	bool is_from_branches;
	VECTOR(struct flow_function) functions;	 // those that have counts, in order
	struct code_edges branches;		 // in order
	// Of the samples or the ranges:
	uint64_t total;
	uint64_t unnamed;     // lie in no function
	uint64_t impossible;  // cannot have run without a branch

	struct image *image;
	struct u64_map function_of_start;
};

/** Call code_flow_fini() whether or not it succeeds. */
MUST_CHECK struct error *code_flow_init(struct code_flow *flow, struct image *image,
					const struct code_counts *counts);
void code_flow_fini(struct code_flow *flow);

struct flow_place {
	struct flow_function *function;	       // NULL outside all that have counts
	struct flow_instruction *instruction;  // NULL unless one begins just there
};

struct flow_place code_flow_find(const struct code_flow *flow, uint64_t offset);

/** Whether a branch between these places enters a function, by a call or a tail call. */
bool code_flow_is_call(struct flow_place from, struct flow_place to);
