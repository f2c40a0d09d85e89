/** Gives each distinct frame of a profile its symbol and, if asked, its lines and inlines. */
#pragma once

#include "util/profile/profile.h"
#include "util/replay/replay.h"

/** @profile came from @replay. */
void resolve_frames(const struct replay *replay, struct profile *profile, bool with_lines);

/** Adds the lines that resolve_frames() left out. It writes only lines and strings. */
void resolve_lines(const struct replay *replay, struct profile *profile);
