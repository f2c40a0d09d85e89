/**
 * The files that a recording needs, and their places in perf's build-id cache:
 *
 *   PATH/ID/elf, debug, vdso, kallsyms   the files of one build
 *   .build-id/AB/CDEF...                 a link to that folder
 *   .recordings/FINGERPRINT/PATH         what no build-id vouches for, which perf does not read
 *   .recordings/FINGERPRINT/.inodes/...  the same, where the path is not enough
 */
#pragma once

#include "util/profile/profile.h"
#include "util/replay/replay.h"

struct member {
	const char *name;

	// It is a symbolic link, or a copy of a file, or else these bytes.
	const char *link;
	const char *source;
	const void *bytes;
	size_t size;
};

/** It borrows from the replay. A zeroed manifest is empty. */
struct manifest {
	VECTOR(struct member) members;
	size_t file_count;
	struct interner names;
	struct interner left_out;  // the paths of files that gave names, and may not be passed on
	struct arena arena;
};

/** Fills the zeroed @manifest with what it takes to resolve every sample. */
MUST_CHECK struct error *manifest_init(struct manifest *manifest, const struct replay *replay);
void manifest_fini(struct manifest *manifest);
