/**
 * The call stacks of traced threads.
 *
 * A piece of a trace is first decoded without knowing the stack that it begins with, and leaves a
 * list of *changes*: the returns that its own calls do not explain, and the calls that are still
 * open. Applying each thread's lists in order of time gives the stack at the start of every piece.
 * Those stacks share a tree, with a node for each distinct path.
 */
#pragma once

#include "util/base/table.h"

/** Leaves the innermost frame whose address is in a range, if there is one, and then enters one. */
struct stack_change {
	uint64_t leave_first, leave_last;  // the last is 0 if nothing is left
	uint64_t enter;			   // the return address; or 0
	bool is_interrupt;		   // which is then that of an instruction yet to run
	bool is_chosen;			   // the callee is one of the functions asked for
	bool unwinds;			   // it leaves by longjmp or an exception
};

/**
 * The address of a frame that stands for a stretch of lost trace. The frames beneath it are in
 * doubt, and are not shown unless a return to one of them bears them out.
 */
#define STACK_GAP UINT64_C(1)
#define STACK_GAP_CHANGE ((struct stack_change){ STACK_GAP, STACK_GAP, .enter = STACK_GAP })

struct stack_frame {
	uint64_t address;
	uint32_t caller;  // in the tree: a position plus 1, or 0
	uint32_t depth;	  // from 1
	bool is_interrupt;
	bool is_chosen;	 // it or a caller
};

static inline uint64_t stack_frame_hash(const struct stack_frame *frame)
{
	return hash_pair(frame->address, frame->caller);
}

static inline bool stack_frame_equal(const struct stack_frame *a, const struct stack_frame *b)
{
	return a->address == b->address && a->caller == b->caller &&
	       a->is_interrupt == b->is_interrupt && a->is_chosen == b->is_chosen;
}

DEFINE_TABLE(stack_tree, struct stack_frame, stack_frame_hash, stack_frame_equal);
DEFINE_VECTOR(stack_changes, struct stack_change);

/** Adds @change to the list that begins at @first in @changes, or cancels what it undoes. */
void stack_changes_add(struct stack_changes *changes, size_t first, struct stack_change change);

/** A path of a tree, and the frames that have been entered since. */
struct call_stack {
	const struct stack_tree *tree;
	uint32_t base;
	VECTOR(struct stack_frame) frames;
};

/** NULL if it is empty. */
static inline const struct stack_frame *call_stack_top(const struct call_stack *stack)
{
	return stack->frames.count ? &vector_last(&stack->frames)
	       : stack->base	   ? &stack->tree->items[stack->base - 1]
				   : NULL;
}

/** NULL after the outermost. */
static inline const struct stack_frame *call_stack_caller(const struct call_stack *stack,
							  const struct stack_frame *frame)
{
	uint32_t base_depth = stack->base ? stack->tree->items[stack->base - 1].depth : 0;
	uint32_t node = frame->depth > base_depth ? stack->base : frame->caller;

	return frame->depth > base_depth + 1 ? frame - 1
	       : node			     ? &stack->tree->items[node - 1]
					     : NULL;
}

/** Returns the frame that was left, whose depth is 0 if none was. */
struct stack_frame call_stack_apply(struct call_stack *stack, const struct stack_change *change);

/** Moves the frames into @tree, which is the stack's own, and returns its new base. */
uint32_t call_stack_intern(struct call_stack *stack, struct stack_tree *tree);
