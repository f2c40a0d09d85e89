/** Whether a verdict would mean anything: a gate that cannot see must not pass. */
#pragma once

#include "util/gate/gate_evidence.h"

/** Whether neither side has enough samples of the event, as with a rare one beside a common one. */
bool gate_event_is_rare(const struct evidence *evidence);

/** Says why the sides cannot be compared in this event, if they cannot. */
MUST_CHECK struct error *gate_check(const struct evidence *evidence);
