/**
 * A file that is written whole or not at all. The bytes go to a temporary file beside it, which
 * takes its place at the end. A symlink stays, and the file behind it is replaced. A pipe or a
 * device is written directly.
 */
#pragma once

#include <sys/types.h>

#include "util/base/error.h"

struct atomic_file {
	int fd;
	char *path;
	char *temporary_path;  // NULL when writing directly
	bool has_name;	       // where it can, it has none until the end, so a kill leaves nothing
};

/** A new file gets @mode less the umask; one that is replaced keeps its own. */
MUST_CHECK struct error *atomic_file_open(struct atomic_file *file, const char *path, mode_t mode);

/** Puts the file in place, unless there has been an @error, which is passed on. Frees @file. */
MUST_CHECK struct error *atomic_file_close(struct atomic_file *file, struct error *error);
