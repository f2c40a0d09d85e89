/** Trying one place after another for the ELF files of a DSO, and noting what came of each. */
#pragma once

#include "util/locate/dso_files.h"
#include "util/locate/symbol_options.h"

#define DEBUG_ROOT "/usr/lib/debug"

struct search {
	const struct symbol_options *options;
	struct dso_files *files;
	const char *root;	   // --symfs, or ""
	struct build_id build_id;  // that a file must have, unless it is empty
	const uint32_t *checksum;  // that it must have instead, or NULL
};

/** Opens exactly @path if it is of the right build; else NULL. */
struct elf_file *search_open(struct search *search, const char *path);

/** Where @path is under the search's root, which the caller frees. */
RETURNS_MEMORY char *search_place(const struct search *search, const char *path);

/** Tries a path under the search's root for the roles that are still to be filled. */
PRINTF_LIKE(2, 3) void search_path(struct search *search, const char *format, ...);

/** Opens a path of the recorded machine: in the stored root, or else under the search's. */
struct elf_file *search_recorded(struct search *search, const char *path);

/** Tries the places where a build-id gives the path: /usr/lib/debug and perf's cache. */
void search_build_id_paths(struct search *search);

/** Tries the costly places, --debug-dir and debuginfod, while @role of the search's files is open.
 */
void search_debug_dirs_and_servers(struct search *search, struct elf_file *const *role);
