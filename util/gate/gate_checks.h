/** Whether a verdict would mean anything: a gate that cannot see must not pass. */
#pragma once

#include "util/gate/gate_evidence.h"

/** Whether neither side has enough samples of the event, as with a rare one beside a common one. */
bool gate_event_is_rare(const struct evidence *evidence);

/** Says why the sides cannot be compared in this event, if they cannot. */
MUST_CHECK struct error *gate_check(const struct evidence *evidence);

/** The same for runs in pairs. Their totals need neither samples nor names, so a lack of those is
 * only a caveat. */
MUST_CHECK struct error *gate_check_pairs(struct gate *gate, const struct evidence *evidence);
