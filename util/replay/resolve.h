/** Gives each distinct frame of a profile its symbol and, if asked, its lines and inlines. */
#pragma once

#include "util/profile/profile.h"
#include "util/replay/replay.h"

/** @profile came from @replay. It may be called again, to add the lines. */
void resolve_frames(const struct replay *replay, struct profile *profile, bool with_lines);
