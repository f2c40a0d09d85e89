/** The ELF files in the trees of --debug-dir, by build-id. Any thread may call. */
#pragma once

#include "util/base/build_id.h"
#include "util/base/vector.h"

struct debug_dirs;

/** NULL if there are no @roots, whose strings must outlive the result. Nothing is read yet. */
struct debug_dirs *debug_dirs_new(const struct string_vector *roots, unsigned jobs);
void debug_dirs_free(struct debug_dirs *dirs);

/** Adds the paths of the files with @id, in a fixed order. The first call scans the trees. */
void debug_dirs_find(struct debug_dirs *dirs, const struct build_id *id,
		     struct string_vector *paths);
