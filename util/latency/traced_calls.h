/**
 * The calls in a hardware trace, which has those of every function.
 *
 * A tail call ends its caller, as it does on the stack. A call also ends when a longjmp or an
 * exception leaves it, or its thread exits, so that only a loss leaves one unpaired.
 */
#pragma once

#include "util/latency/pairing_lanes.h"

/** Whether its trace was decoded as ITRACE_FOR_CALLS. */
bool recording_has_traced_calls(const struct recording *recording);

/** Leaves the calls that never end open in @lanes. */
MUST_CHECK struct error *traced_calls_pair(struct pairing_lanes *lanes,
					   const struct answer *answer);
