/** Where the files of DSOs are looked for, and how their names are shown. */
#pragma once

#include <limits.h>

#include "util/base/vector.h"

struct symbol_options {
	const char *symfs;     // put before every path; or NULL
	const char *kallsyms;  // or NULL
	const char *vmlinux;   // or NULL
	/**
	 * NULL, or a folder with those files of this very recording that no build-id can vouch for,
	 * each at its recorded path. It is tried before any other place.
	 */
	const char *stored_root;
	bool demangle, demangle_kernel;
	bool ignores_vmlinux;
	bool trusts_files;		   // whatever contradicts them, but for a build-id
	char buildid_dir[PATH_MAX];	   // perf's build-id cache; or ""
	struct string_vector debug_roots;  // --debug-dir
	unsigned jobs;

	const struct origin *origin;  // of the recording; NULL in the cache's own copy

	// The cache fills these in, in its own copy. Any may be NULL.
	struct debug_dirs *debug_dirs;
	struct debuginfod *debuginfod;
	struct disk_cache *disk_cache;
};
