/**
 * Executable mappings whose name is not that of a binary: a JIT's memory, or a zip file that holds
 * libraries. The record seldom tells, so this takes a first look at the files.
 */
#pragma once

#include "util/machine/dso_catalog.h"
#include "util/machine/jitdump.h"
#include "util/system/zip.h"

struct mapped_file {
	enum {
		MAPPED_MISSING,
		MAPPED_BINARY,
		MAPPED_ZIP,
		MAPPED_OTHER,
	} kind;
	struct zip_members members;
};

/** It is ready once the first two are set. */
struct mapped_files {
	struct dso_catalog *catalog;
	struct jit_roots roots;

	struct interner paths;
	VECTOR(struct mapped_file) files;  // by the number of the path
	struct arena arena;
};

void mapped_files_fini(struct mapped_files *files);

/** Whether there is a file where the perf map of @pid would be. It is judged when it is read. */
bool mapped_files_have_perf_map(const struct mapped_files *files, int32_t pid);

/** Whether @mmap, although it has a name, is memory that a JIT puts its code in. */
bool mapped_files_is_generated(struct mapped_files *files, const struct sideband *mmap);

/** @mmap as it would be had the member of a zip been mapped by its own path; or as it is. */
struct sideband mapped_files_unzip(struct mapped_files *files, const struct sideband *mmap);
