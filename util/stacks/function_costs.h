/**
 * What each routine costs in every event, who calls it, whom it calls, and which stacks it is in.
 *
 * A sample counts once for a routine and once for a call, however often its stack holds them. The
 * events that are shown are the *columns*, and every array of costs or weights has one for each.
 */
#pragma once

#include "util/stacks/distinct_stacks.h"

enum cost_kind {
	COST_INCLUSIVE,	 // it is anywhere in the stack: a report's Children
	COST_EXCLUSIVE,	 // the sample is in it, or in code inlined into it: a report's Self
	COST_INNERMOST,	 // it is the last frame, be it real or inlined
	COST_KINDS
};

const char *cost_kind_name(enum cost_kind kind);

struct function_cost {
	struct weight of[COST_KINDS];
	struct shortlist stacks;
};

enum call_direction {
	CALLERS,
	CALLEES,
	CALL_DIRECTIONS
};

/** A call, as seen from one of its ends. */
struct neighbour {
	const struct function_row *row;	 // the other end
	const struct weight *weights;
};

struct function_row {
	const struct routine *routine;
	const struct function_cost *costs;
	VECTOR(struct neighbour) neighbours[CALL_DIRECTIONS];  // the heaviest first
};

struct function_cost_options {
	enum cost_kind sort_cost;
	uint32_t sort_event;	   // its position plus 1; 0 for the first that is shown
	uint64_t stack_limit;	   // how many stacks to list for each routine and event
	const bool *lists_stacks;  // for each routine; or NULL for all
};

struct function_costs {
	const struct subject *subject;
	struct u32_vector event_of_column;
	uint32_t sort_column;
	VECTOR(struct function_row) rows;  // sorted; only the routines of samples that are shown
	struct function_tally *tally;	   // owns the costs and the weights
};

/** @stacks has both sides, and must outlive the result. */
void function_costs_init(struct function_costs *costs, const struct distinct_stacks *stacks,
			 const struct function_cost_options *options);
void function_costs_fini(struct function_costs *costs);

/** What the percentages of @column are of. */
static inline struct weight function_costs_total(const struct function_costs *costs, size_t column)
{
	return costs->subject->selection.totals.items[costs->event_of_column.items[column]];
}

static inline const char *function_costs_event(const struct function_costs *costs, size_t column)
{
	return costs->subject->profile.events.items[costs->event_of_column.items[column]].name;
}
