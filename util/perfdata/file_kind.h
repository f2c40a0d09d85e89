/** What a file is, by how it begins once any compression is undone. */
#pragma once

#include "util/base/error.h"

enum file_kind {
	FILE_KIND_RECORDING,
	FILE_KIND_PACKED_RECORDING,  // by gzip, xz or zstd
	FILE_KIND_PPROF,
	FILE_KIND_FOLDED,
};

/** Fails for any other file, and says what it is instead. @path is for that message. */
MUST_CHECK struct error *file_kind_of(int fd, const char *path, enum file_kind *kind);
