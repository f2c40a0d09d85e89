/**
 * The distinct stacks of a subject, and their ids.
 *
 * A stack is a chain of functions, each known by its name, its DSO's name and whether it is
 * inlined, together with whether the chain is partial. Its id is a hash of that and nothing else:
 * no address, line, thread, event or weight. Samples of one stack that differ in addresses or lines
 * are its *variants* (stack_variants.h), so showing those never changes an id or a rank.
 */
#pragma once

#include "util/select/subject.h"

enum stack_side {
	SIDE_BOTH,
	SIDE_USER,
	SIDE_KERNEL
};

#define NO_ENTRY UINT32_MAX

/** One stack in one event. */
struct distinct_stack {
	uint64_t id;
	struct weight weight;
	uint32_t event;
	uint32_t first_entry;  // in the selection; next_entry leads to the others
};

static inline uint64_t distinct_stack_hash(const struct distinct_stack *stack)
{
	return stack->id + hash_u64(stack->event);
}

static inline bool distinct_stack_equal(const struct distinct_stack *a,
					const struct distinct_stack *b)
{
	return a->id == b->id && a->event == b->event;
}

DEFINE_TABLE(distinct_stack_table, struct distinct_stack, distinct_stack_hash,
	     distinct_stack_equal);

struct distinct_stacks {
	const struct subject *subject;
	enum stack_side side;
	struct distinct_stack_table all;
	struct u32_vector next_entry;  // for each entry, the next of the same stack, or NO_ENTRY
};

/** Keeps only the frames of @side, and leaves out the samples that have none. */
void distinct_stacks_init(struct distinct_stacks *stacks, const struct subject *subject,
			  enum stack_side side);
void distinct_stacks_fini(struct distinct_stacks *stacks);

/** Sets @cursor to the sites that are kept of the selection's entry number @entry. */
void distinct_stacks_sites(const struct distinct_stacks *stacks, uint32_t entry,
			   enum chain_order order, struct u32_vector *cursor);

/** Whether frames that would have been kept are missing at the entry's root. */
bool distinct_stacks_is_partial(const struct distinct_stacks *stacks, uint32_t entry);

struct stack_id_text {
	char hex[17];
};

struct stack_id_text distinct_stack_id(const struct distinct_stack *stack);

/** The heaviest of the stacks that it is offered, without sorting them all. Zeroed, it is empty. */
struct shortlist {
	VECTOR(const struct distinct_stack *) stacks;
	uint64_t offered;
	const struct distinct_stack
		*last;	// what must be beaten to get in; NULL while there is room
};

void shortlist_offer(struct shortlist *list, const struct distinct_stack *stack, uint64_t limit);

/** Leaves the @limit heaviest, in order. Ids break ties. */
void shortlist_trim(struct shortlist *list, uint64_t limit);
void shortlist_fini(struct shortlist *list);
