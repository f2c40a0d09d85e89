/** From a value to the object that it points into, at one step of a function. */
#pragma once

#include "util/types/tracker.h"

struct moment_in_code {
	struct tracker *tracker;
	uint32_t at;
	const struct knowledge *known;
};

/** The spot is not settled, and has no type if nothing is known to be there. */
struct spot pointee_of(struct moment_in_code now, struct value value);

/** What a register that holds either @a or @b is known to hold. */
struct value pointee_join(struct moment_in_code now, struct value a, struct value b);

/** @value, or what DWARF has @declared if that says more. */
struct value pointee_refine(struct moment_in_code now, struct value value, struct spot declared);

/** Fills in what the function's variables say. */
void pointee_declare(struct tracker *tracker, const struct die *function);
