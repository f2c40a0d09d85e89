#include "util/itrace/stacks.h"

enum {
	// How many frames one return may drop. Without a bound, each return to a caller that was
	// never seen would search the whole stack.
	MOST_SEARCHED = 1024,
	// Unwinding is rare, and is how a program gets out of the deepest recursions.
	MOST_UNWOUND = 1 << 20,
};

static size_t reach_of(const struct stack_change *change)
{
	return change->unwinds ? MOST_UNWOUND : MOST_SEARCHED;
}

static bool is_left(const struct stack_change *change, uint64_t address)
{
	return change->leave_first <= address && address <= change->leave_last;
}

/** A change that leaves something may have dropped any of the calls before it, so it ends the
 * search. */
static bool cancel_call(struct stack_changes *changes, size_t first,
			const struct stack_change *change)
{
	for (size_t i = changes->count; i-- > first && changes->count - i <= reach_of(change);) {
		if (changes->items[i].leave_last)
			break;
		if (is_left(change, changes->items[i].enter)) {
			changes->count = i;
			return true;
		}
	}
	return false;
}

void stack_changes_add(struct stack_changes *changes, size_t first, struct stack_change change)
{
	if (change.leave_last && !cancel_call(changes, first, &change))
		vector_push(changes, (struct stack_change){ .leave_first = change.leave_first,
							    .leave_last = change.leave_last,
							    .unwinds = change.unwinds });
	change.leave_last = 0;
	if (change.enter)
		vector_push(changes, change);
}

static struct stack_frame leave(struct call_stack *stack, const struct stack_change *change)
{
	const struct stack_frame *frame = call_stack_top(stack);

	for (size_t dropped = 1; frame && dropped <= reach_of(change); dropped++) {
		if (is_left(change, frame->address)) {
			if (dropped > stack->frames.count)
				stack->base = frame->caller;
			stack->frames.count -= min_u64(dropped, stack->frames.count);
			return *frame;
		}
		frame = call_stack_caller(stack, frame);
	}
	return (struct stack_frame){ 0 };
}

struct stack_frame call_stack_apply(struct call_stack *stack, const struct stack_change *change)
{
	struct stack_frame left =
		change->leave_last ? leave(stack, change) : (struct stack_frame){ 0 };

	if (change->enter) {
		struct stack_frame top = stack->frames.count || stack->base
						 ? *call_stack_top(stack)
						 : (struct stack_frame){ 0 };

		vector_push(&stack->frames, (struct stack_frame){
						    .address = change->enter,
						    .depth = top.depth + 1,
						    .is_interrupt = change->is_interrupt,
						    .is_chosen = change->is_chosen || top.is_chosen,
					    });
	}
	return left;
}

uint32_t call_stack_intern(struct call_stack *stack, struct stack_tree *tree)
{
	vector_each(frame, &stack->frames) {
		frame->caller = stack->base;
		stack->base = stack_tree_intern(tree, frame) + 1;
	}
	stack->frames.count = 0;
	return stack->base;
}
