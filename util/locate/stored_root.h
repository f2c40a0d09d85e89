/** The part of a build-id cache that belongs to one recording: see `symbol_options.stored_root`. */
#pragma once

#include "util/perfdata/recording.h"

#define STORED_ROOTS ".recordings"

/**
 * Its path within the cache, which the caller frees. The name comes from the contents of the
 * indexed @recording, so it survives copying and compression, and no other recording has it.
 */
RETURNS_MEMORY char *stored_root_name(const struct recording *recording);
