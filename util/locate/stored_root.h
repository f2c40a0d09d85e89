/** The part of a build-id cache that belongs to one recording: see `symbol_options.stored_root`. */
#pragma once

#include "util/machine/dso.h"
#include "util/perfdata/recording.h"

#define STORED_ROOTS ".recordings"

/**
 * Its path within the cache, which the caller frees. The name comes from the contents of the
 * indexed @recording, so it survives copying and compression, and no other recording has it.
 */
RETURNS_MEMORY char *stored_root_name(const struct recording *recording);

/**
 * The place under @root of a file that neither its path nor its listed build-id tells from another.
 * An empty file there says that what was at the path was contradicted. The caller frees the result.
 */
RETURNS_MEMORY char *stored_root_inode_path(const char *root, const struct dso *dso);
