/** Names for the events that a recording does not name itself. */
#pragma once

#include "util/perfdata/recording.h"

/** Names each nameless event as perf would: from the tracing data, or else from its attr. */
void event_names_complete(struct recording *recording);
