/** The stretches of a recording that one event begins and another ends, on whichever thread. */
#pragma once

#include "util/profile/request.h"
#include "util/profile/window.h"
#include "util/replay/replay.h"

/** Narrows @window to those stretches. It takes a pass over the samples, if an event is named. */
MUST_CHECK struct error *on_off_narrow(const struct replay *replay, struct on_off_events events,
				       struct window *window);
