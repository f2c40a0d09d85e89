/** Periods in different units must not be added or compared as they are. */
#pragma once

#include "util/base/error.h"
#include "util/profile/profile.h"

/**
 * Where the two have an event in different units, converts both to nanoseconds or to bytes, or
 * fails. The names are for the message.
 */
MUST_CHECK struct error *units_reconcile(struct profile *a, const char *a_name, struct profile *b,
					 const char *b_name);
