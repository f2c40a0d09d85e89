/** The registers of one frame, and the copy of the stack from which its callers' are restored. */
#pragma once

#include "util/records/record.h"
#include "util/unwind/rule.h"

struct frame_state {
	const struct arch *arch;
	uint64_t values[REGISTER_COUNT];
	uint64_t known;	 // a bit for each register
	uint64_t cfa;
	bool was_interrupted;  // the pc is the next instruction to run, and no return address
	bool sp_is_guess;

	const uint8_t *dump;
	uint64_t dump_start, dump_size;
	bool swap;
	bool ran_off_dump;  // something was needed from above its end
};

void frame_state_init(struct frame_state *state, const struct arch *arch,
		      const struct sample *sample);

static inline bool frame_state_get(const struct frame_state *state, uint8_t number, uint64_t *value)
{
	if (number >= REGISTER_COUNT)
		return false;
	*value = state->values[number];
	return state->known >> number & 1;
}

/** @value as the architecture's arithmetic leaves it. */
static inline uint64_t frame_state_word(const struct frame_state *state, uint64_t value)
{
	return state->arch->word_size == 4 ? (uint32_t)value : value;
}

/** Reads a word of the stack. */
bool frame_state_load(struct frame_state *state, uint64_t address, uint64_t *value);

/** Moves to the caller. After a failure the registers are of no further use. */
bool frame_state_step(struct frame_state *state, const struct rule *rule);

/**
 * The slow path: DWARF expressions, as in PLTs, signal frames and realigned stacks. False if it
 * needs what @state lacks, or an operation that unwind tables have no use for.
 */
bool expression_evaluate(struct frame_state *state, const Dwarf_Op *ops, size_t count,
			 uint64_t *result);
