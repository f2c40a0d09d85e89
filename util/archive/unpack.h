/** Unpacking an archive of ours or of perf's into a temporary build-id cache. */
#pragma once

#include "util/system/scratch_folder.h"

/** A zeroed struct has nothing. */
struct unpacked_archive {
	struct scratch_folder folder;
	char *recording;  // the one that `perf archive --all` packed; or NULL
};

/**
 * Nothing is written outside the folder: an archive with a name or a link that leads out of it is
 * refused. Call unpacked_archive_fini() whether or not it succeeds.
 */
MUST_CHECK struct error *unpacked_archive_init(struct unpacked_archive *unpacked, const char *path);
void unpacked_archive_fini(struct unpacked_archive *unpacked);
