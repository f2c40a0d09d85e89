/** Writing a tar file, whole or not at all. */
#pragma once

#include "util/archive/manifest.h"
#include "util/base/diagnostics.h"

/** Fails unless the extension of @path names a kind of archive that can be written. */
MUST_CHECK struct error *pack_check_name(const char *path);

/** @path is replaced only once all of @manifest has been written. */
MUST_CHECK struct error *pack_write(const struct manifest *manifest, const char *path,
				    struct diagnostics *diagnostics);
