/**
 * Which function of one side is which of a newer side. An *individual* is a function as one side
 * has it, with its clones, and what the samples show of it.
 */
#pragma once

#include "util/compare/matching_plan.h"

struct individual {
	const char *dso, *name, *linkage;  // the last two are plain
	const char *unit;		   // its base name; or NULL
	const char *stem;		   // a numbered name without its numbers; else NULL
	const struct function *function;   // itself rather than a clone, if that was sampled
	const struct build_id *build;
	uint64_t place, position;  // as identity_place() has it; the sum of its name's numbers
	uint32_t side;
	bool is_jitted, is_twin;  // a twin shares its linkage name and unit with another
	bool is_inlined_elsewhere;

	const char *file;	    // or NULL
	uint64_t callers, callees;  // a bit for each, by its hash
	double share;		    // of its side's cost, with its callees'

	struct individual *newer;  // the same function on the newest side that has it; or NULL
	bool is_taken;		   // by an individual of the side at hand
	// Of the side at hand:
	bool is_unmoved;     // all that matches by name in its DSO lies where it did
	uint64_t shifts[2];  // by how much the neighbours that match by name have moved
};

struct individuals {
	VECTOR(struct individual) all;
	uint32_t *of_function;	// a position plus 1, or 0
};

void individuals_init(struct individuals *individuals, struct matching_plan *plan);
void individuals_fini(struct individuals *individuals);

static inline bool is_same_build(const struct individual *a, const struct individual *b)
{
	return a->build->size && build_id_equal(a->build, b->build);
}

/** Sets each one's `newer`. */
void individuals_pair(struct individuals *individuals, bool is_exact);

/** Gives the source lines of older sides the numbers that they have on the newest. */
void match_lines(struct matching_plan *plan, const struct individuals *individuals);
