#include "util/unwind/frame_state.h"

#include <dwarf.h>

struct operands {
	uint64_t items[16];
	size_t count;
};

static bool push(struct operands *stack, uint64_t value)
{
	if (stack->count == ARRAY_LEN(stack->items))
		return false;
	stack->items[stack->count++] = value;
	return true;
}

static bool push_copy(struct operands *stack, uint64_t depth)
{
	return depth < stack->count && push(stack, stack->items[stack->count - 1 - depth]);
}

static bool push_register(struct operands *stack, const struct frame_state *state, uint64_t column,
			  uint64_t offset)
{
	uint64_t value;

	return frame_state_get(state, arch_register(state->arch, column), &value) &&
	       push(stack, value + offset);
}

static bool run_binary(struct operands *stack, uint8_t atom)
{
	if (stack->count < 2)
		return false;

	uint64_t b = stack->items[--stack->count], a = stack->items[--stack->count];
	int order = COMPARE((int64_t)a, (int64_t)b);

	// clang-format off
	switch (atom) {
	case DW_OP_swap:	return push(stack, b) && push(stack, a);
	case DW_OP_plus:	return push(stack, a + b);
	case DW_OP_minus:	return push(stack, a - b);
	case DW_OP_mul:		return push(stack, a * b);
	case DW_OP_and:		return push(stack, a & b);
	case DW_OP_or:		return push(stack, a | b);
	case DW_OP_xor:		return push(stack, a ^ b);
	case DW_OP_shl:		return push(stack, b < 64 ? a << b : 0);
	case DW_OP_shr:		return push(stack, b < 64 ? a >> b : 0);
	case DW_OP_eq:		return push(stack, order == 0);
	case DW_OP_ne:		return push(stack, order != 0);
	case DW_OP_lt:		return push(stack, order < 0);
	case DW_OP_le:		return push(stack, order <= 0);
	case DW_OP_gt:		return push(stack, order > 0);
	case DW_OP_ge:		return push(stack, order >= 0);
	default:		return false;
	}
	// clang-format on
}

static bool run(struct operands *stack, struct frame_state *state, const Dwarf_Op *op)
{
	uint64_t *top = &stack->items[stack->count ? stack->count - 1 : 0];

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(stack, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(stack, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(stack, state, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(stack, state, op->number, op->number2);
	case DW_OP_call_frame_cfa:
		return push(stack, state->cfa);
	case DW_OP_dup:
		return push_copy(stack, 0);
	case DW_OP_over:
		return push_copy(stack, 1);
	case DW_OP_pick:
		return push_copy(stack, op->number);
	case DW_OP_drop:
		return stack->count && stack->count--;
	case DW_OP_deref:
		return stack->count && frame_state_load(state, frame_state_word(state, *top), top);
	case DW_OP_plus_uconst:
		return push(stack, op->number) && run_binary(stack, DW_OP_plus);
	case DW_OP_nop:
		return true;
	default:
		return run_binary(stack, op->atom);
	}
}

bool expression_evaluate(struct frame_state *state, const Dwarf_Op *ops, size_t count,
			 uint64_t *result)
{
	struct operands stack = { 0 };

	for (size_t i = 0; i < count; i++)
		if (!run(&stack, state, &ops[i]))
			return false;
	if (stack.count)
		*result = stack.items[stack.count - 1];
	return stack.count;
}
