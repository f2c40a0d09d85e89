#include "util/unwind/unwind.h"

#include "util/unwind/frame_state.h"

struct walk {
	const struct unwind_context *context;
	const struct arch *arch;
	struct frame_state state;
	const struct mapping *mapping;	// of the current frame
	const struct dso *guessed_in;	// the last step had no table, and was out of this DSO
};

static bool enter_code(struct walk *walk, uint64_t address)
{
	if (likely(walk->mapping && mapping_contains(walk->mapping, address)))
		return true;

	const struct mapping *mapping =
		machine_user_mapping(walk->context->machine, walk->context->space, address);

	if (!mapping || mapping->dso->kind == DSO_DATA)
		return false;
	walk->mapping = mapping;
	return true;
}

/** Clears the bits of a return address that are no part of it, and enters the code of its call. */
static bool enter_caller(struct walk *walk, uint64_t *pc)
{
	// A signature fills the bits that addresses leave free, and the recording does not say
	// which.
	static const uint8_t address_bits[] = { 52, 48, 47, 42, 39 };

	*pc &= ~(uint64_t)walk->arch->has_thumb;
	if (!walk->arch->signs_returns)
		return enter_code(walk, *pc - !walk->state.was_interrupted);
	for (size_t i = 0; i < ARRAY_LEN(address_bits); i++) {
		*pc = bits_at(*pc, 0, address_bits[i]);
		if (enter_code(walk, *pc - !walk->state.was_interrupted))
			return true;
	}
	return false;
}

static const struct rule *rule_at(const struct walk *walk, uint64_t address)
{
	return unwinder_rule(walk->context->unwinder, walk->context->cache, walk->arch,
			     walk->mapping->dso, mapping_offset_of(walk->mapping, address));
}

/** The kernel's frame for a signal, in the first of its layouts that holds a pc of the process. */
static bool find_signal_rule(struct walk *walk, struct rule *rule)
{
	const struct arch *arch = walk->arch;
	struct walk probe = *walk;

	for (size_t i = 0; i < ARRAY_LEN(arch->signal_layouts); i++) {
		const struct signal_layout *layout = &arch->signal_layouts[i];
		uint64_t pc;

		if (!layout->count ||
		    !frame_state_load(&walk->state, walk->state.values[arch->sp] + layout->pc_at,
				      &pc))
			return false;
		if (!enter_code(&probe, pc))
			continue;
		*rule = (struct rule){ .return_register = arch->pc,
				       .is_signal = true,
				       .cfa.base = arch->sp };
		rule_add_load(rule, arch->pc, arch->sp, layout->pc_at);
		for (int n = 0; n < layout->count; n++)
			rule_add_load(rule, layout->first + n, arch->sp,
				      layout->run_at + n * arch->word_size);
		return true;
	}
	return false;
}

static bool step_by_frame_pointer(struct walk *walk)
{
	const struct arch *arch = walk->arch;
	struct rule rule = {
		.return_register = arch->pc,
		.cfa = { .base = arch->fp, .offset = arch->record_at + 2 * arch->word_size },
	};
	uint64_t fp;

	if (!frame_state_get(&walk->state, arch->fp, &fp) || fp % arch->word_size ||
	    fp + arch->record_at < walk->state.values[arch->sp])
		return false;
	rule_add_load(&rule, arch->fp, arch->fp, arch->record_at);
	rule_add_load(&rule, arch->pc, arch->fp, arch->record_at + arch->word_size);

	bool stepped = frame_state_step(&walk->state, &rule);

	walk->state.sp_is_guess = arch->record_floats;
	return stepped;
}

static struct stack_end stopped(const struct walk *walk, const struct sample *sample,
				struct stack_end otherwise)
{
	if (!walk->state.ran_off_dump)
		return otherwise;
	if (sample->stack_room && sample->stack_size == sample->stack_room)
		return (struct stack_end){ .cause = STACK_DUMP_TOO_SMALL };
	return otherwise.dso ? otherwise : (struct stack_end){ .cause = STACK_DUMP_FAILED };
}

/** Moves to the caller, by @rule or by a guess. If it cannot, @end says why. */
static bool step(struct walk *walk, const struct rule *rule, struct stack_end *end)
{
	const struct dso *dso = walk->mapping->dso, *guessed_in = walk->guessed_in;
	uint64_t *pc = &walk->state.values[walk->arch->pc], fp;

	walk->guessed_in = rule->kind == RULE_STEP ? NULL : dso;
	if (likely(rule->kind == RULE_STEP)) {
		*end = (struct stack_end){ guessed_in ? STACK_NO_TABLE : STACK_LOST, guessed_in };
		if (!frame_state_step(&walk->state, rule))
			return false;
		if (!*pc && !guessed_in && !rule->is_signal)
			end->cause = STACK_WHOLE;
		return enter_caller(walk, pc);
	}
	if (rule->kind == RULE_SWITCH) {
		*end = (struct stack_end){ .cause = STACK_LOST };
		return false;
	}
	// A chain of frame pointers ends in 0.
	if (rule->kind == RULE_ROOT ||
	    (guessed_in && frame_state_get(&walk->state, walk->arch->fp, &fp) && !fp &&
	     rule->kind == RULE_NO_TABLE)) {
		*end = (struct stack_end){ .cause = STACK_WHOLE };
		return false;
	}
	*end = (struct stack_end){ rule->kind == RULE_NO_FILE ? STACK_NO_FILE : STACK_NO_TABLE,
				   dso };
	// Most binaries keep no frame pointer, so a guess in a missing one would skip callers
	// unseen.
	return (rule->kind == RULE_NO_TABLE || dso->kind == DSO_VDSO) &&
	       step_by_frame_pointer(walk) && enter_caller(walk, pc);
}

static struct stack_end walk_frames(struct walk *walk, const struct sample *sample,
				    struct u64_vector *addresses)
{
	struct frame_state *state = &walk->state;
	const struct dso *callee = NULL;
	struct stack_end end = { .cause = STACK_LOST };
	struct rule signal_rule;

	// Every frame but an interrupted one has a word of the dump, so more than this is a loop.
	for (size_t left = sample->stack_size / walk->arch->word_size + 2; left; left--) {
		uint64_t pc = state->values[walk->arch->pc], address = pc - !state->was_interrupted;
		const struct dso *dso = walk->mapping->dso;
		const struct rule *rule = rule_at(walk, address);

		// The vdso calls nothing outside itself, so only a signal handler returns into it.
		if (unlikely(dso->kind == DSO_VDSO) && callee != dso && !state->was_interrupted &&
		    walk->arch->signal_layouts[0].count) {
			if (!find_signal_rule(walk, &signal_rule)) {
				vector_push(addresses, pc);
				return stopped(walk, sample,
					       (struct stack_end){ .cause = STACK_LOST });
			}
			rule = &signal_rule;
		}
		// A guess may have taken any pointer to a function for a return address.
		if (unlikely(rule->return_kind) && !state->was_interrupted && !rule->is_signal) {
			if (rule->return_kind == RETURN_TO_START)
				vector_push(addresses, address);
			if (rule->return_kind == RETURN_TO_START || !walk->guessed_in)
				return (struct stack_end){ .cause = STACK_WHOLE };
		}
		vector_push(addresses, rule->is_signal ? pc : address);	 // nothing called a handler
		callee = dso;
		if (!step(walk, rule, &end))
			return end.cause == STACK_WHOLE ? end : stopped(walk, sample, end);
	}
	return (struct stack_end){ .cause = STACK_LOST };
}

static bool walk_init(struct walk *walk, const struct unwind_context *context,
		      const struct sample *sample)
{
	walk->context = context;
	walk->arch = unwinder_arch(context->unwinder, sample->user_registers.abi);
	walk->mapping = NULL;
	walk->guessed_in = NULL;
	if (walk->arch)
		frame_state_init(&walk->state, walk->arch, sample);
	return walk->arch;
}

bool unwind_user_pc(const struct unwinder *unwinder, const struct sample *sample, uint64_t *pc)
{
	const struct arch *arch = unwinder_arch(unwinder, sample->user_registers.abi);
	struct frame_state state;

	if (!arch)
		return false;
	frame_state_init(&state, arch, sample);
	return frame_state_get(&state, arch->pc, pc);
}

struct stack_end unwind_stack(const struct unwind_context *context, const struct sample *sample,
			      struct u64_vector *addresses)
{
	struct walk walk;
	uint64_t pc, sp;

	if (!walk_init(&walk, context, sample))
		return (struct stack_end){ .cause = STACK_UNKNOWN_ARCH };
	if (!frame_state_get(&walk.state, walk.arch->pc, &pc) ||
	    !frame_state_get(&walk.state, walk.arch->sp, &sp))
		return (struct stack_end){ .cause = STACK_NO_REGISTERS };
	if (!pc)  // a worker that the kernel runs for the process
		return (struct stack_end){ .cause = STACK_WHOLE };
	if (enter_code(&walk, pc))
		return walk_frames(&walk, sample, addresses);
	vector_push(addresses, pc);
	return (struct stack_end){ .cause = STACK_LOST };
}

bool unwind_is_root(const struct unwind_context *context, uint64_t address)
{
	struct walk walk = { context,
			     .arch = unwinder_arch(context->unwinder, PERF_SAMPLE_REGS_ABI_64) };
	const struct rule *rule =
		walk.arch && enter_code(&walk, address) ? rule_at(&walk, address) : NULL;

	return rule && (rule->kind == RULE_ROOT || rule->return_kind);
}

uint64_t unwind_leaf_caller(const struct unwind_context *context, const struct sample *sample,
			    uint64_t pc)
{
	struct walk walk;
	uint64_t link;

	// The kernels of the other architectures read the register themselves.
	if (!walk_init(&walk, context, sample) || walk.arch->elf_machine != EM_AARCH64 ||
	    !frame_state_get(&walk.state, walk.arch->link, &link) || !enter_code(&walk, pc))
		return 0;

	const struct rule *rule = rule_at(&walk, pc);

	if (rule->kind != RULE_STEP || rule->return_register != walk.arch->link ||
	    rule_for_register(rule, walk.arch->link))
		return 0;
	walk.state.was_interrupted = false;
	return enter_caller(&walk, &link) ? link : 0;
}
