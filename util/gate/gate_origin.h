/** Where in a row a change lies: in which function, under which callers, and on which lines. */
#pragma once

#include "util/gate/gate_evidence.h"

struct origin_query {
	const struct evidence *evidence;
	const struct visits *visits;  // all those of the row
	const double *run_scales;
	int costlier_side;
};

/** Texts are the profile's, or are kept in @arena. */
void gate_origin_init(struct gate_origin *origin, const struct origin_query *query,
		      struct arena *arena);
void gate_origin_fini(struct gate_origin *origin);
