/** What the gate could not see, and whether a verdict can stand without it. */
#pragma once

#include "util/gate/gate_evidence.h"

/** Notes what the warnings say is missing from the inputs. The gate's runs are known by now. */
void doubt_inputs(struct gate *gate, const struct diagnostics *diagnostics);

/** Notes what is wrong with the total of an event, and where the gate is blind in it. */
void doubt_event(struct gate *gate, const struct judged_event *event,
		 const struct evidence *evidence);

/** Notes the kinds of time that none of the judged events holds. */
void doubt_coverage(struct gate *gate);
