#include "util/unwind/frame_state.h"

enum {
	MAX_STACK_SIZE = 8 << 20  // what lies further from the dump is junk, or another stack
};

static void set(struct frame_state *state, uint8_t number, uint64_t value)
{
	state->values[number] = frame_state_word(state, value);
	state->known |= UINT64_C(1) << number;
}

void frame_state_init(struct frame_state *state, const struct arch *arch,
		      const struct sample *sample)
{
	const struct registers *sampled = &sample->user_registers;

	*state = (struct frame_state){ .arch = arch,
				       .was_interrupted = true,
				       .dump = sample->stack,
				       .dump_size = sample->stack_size,
				       .swap = sampled->values.swap };
	for (const struct register_run *run = arch->runs; run->count; run++) {
		size_t at = __builtin_popcountll(bits_at(sampled->mask, 0, run->perf_number));

		for (unsigned i = 0; i < run->count; i++)
			if (sampled->mask >> (run->perf_number + i) & 1)
				set(state, run->first + i, words_at(sampled->values, at++));
	}
	state->dump_start = state->values[arch->sp];
}

static inline bool load(struct frame_state *state, uint64_t address, uint64_t *value)
{
	uint64_t at = address - state->dump_start, size = state->arch->word_size;

	if (unlikely(at >= MAX_STACK_SIZE))
		return false;
	if (unlikely(at + size > state->dump_size)) {
		state->ran_off_dump = true;
		return false;
	}
	*value = size == 8 ? load_u64(state->dump + at, state->swap)
			   : load_u32(state->dump + at, state->swap);
	return true;
}

bool frame_state_load(struct frame_state *state, uint64_t address, uint64_t *value)
{
	return load(state, address, value);
}

static inline bool follow(struct frame_state *state, const struct register_rule *reg,
			  uint64_t *value)
{
	if (reg->base == BASE_CFA)
		*value = state->cfa;
	else if (reg->base == BASE_EXPRESSION
			 ? !expression_evaluate(state, reg->ops, reg->op_count, value)
			 : !frame_state_get(state, reg->base, value))
		return false;
	*value = frame_state_word(state, *value + reg->offset);
	if (!reg->loads)
		return true;
	// In an epilogue, tables still point at the slots of registers that have been popped.
	if (unlikely(*value < state->dump_start) &&
	    state->values[state->arch->sp] == state->dump_start)
		return reg->target != state->arch->pc && frame_state_get(state, reg->target, value);
	return load(state, *value, value);
}

static bool find_cfa(struct frame_state *state, const struct rule *rule)
{
	const struct register_rule *fp =
		state->sp_is_guess ? rule_for_register(rule, state->arch->fp) : NULL;
	uint64_t cfa;

	// The frame pointer points at where its old value is saved, which places the frame.
	if (fp && fp->loads && fp->base == BASE_CFA && frame_state_get(state, fp->target, &cfa))
		cfa -= fp->offset;
	else if (!follow(state, &rule->cfa, &cfa))
		return false;
	state->cfa = cfa;
	state->sp_is_guess = false;
	return true;
}

bool frame_state_step(struct frame_state *state, const struct rule *rule)
{
	const struct arch *arch = state->arch;
	uint64_t values[REGISTER_COUNT], restored = 0, lost = 0, pc;
	uint64_t old_sp = state->values[arch->sp];

	if (!find_cfa(state, rule))
		return false;
	for (size_t i = 0; i < rule->count; i++) {
		uint64_t bit = UINT64_C(1) << rule->saved[i].target;

		values[i] = 0;
		if (follow(state, &rule->saved[i], &values[i]))
			restored |= bit;
		else
			lost |= bit;
	}
	set(state, arch->sp, state->cfa - arch->cfa_above_sp);
	for (size_t i = 0; i < rule->count; i++)
		state->values[rule->saved[i].target] = values[i];
	state->known = (state->known | restored) & ~lost;
	if (!frame_state_get(state, rule->return_register, &pc) || lost >> arch->sp & 1)
		return false;
	set(state, arch->pc, pc);

	// A function that has made a call has saved its return address and taken up some stack.
	uint64_t sp = state->values[arch->sp];
	bool is_sound = state->was_interrupted
				? sp >= old_sp
				: sp > old_sp && restored >> rule->return_register & 1;

	state->was_interrupted = rule->is_signal;
	return is_sound || rule->is_signal;
}
