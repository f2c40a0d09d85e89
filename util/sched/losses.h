/** The stretches of time in which some CPU may have lost records. */
#pragma once

#include "util/profile/window.h"
#include "util/replay/replay.h"

/** They come sorted and apart. Reads the recording only if it lost something. */
MUST_CHECK struct error *losses_find(const struct replay *replay, struct intervals *losses);

/** Whether a record may be missing between the two times. */
bool losses_touch(const struct intervals *losses, uint64_t from_ns, uint64_t to_ns);
