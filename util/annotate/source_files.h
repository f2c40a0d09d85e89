/** The text of source files, each read once. */
#pragma once

#include "util/base/interner.h"
#include "util/symbols/image_code.h"

struct source_file {
	const char *path;	    // where it was found; NULL if it was not, or is refused
	const char *refused_path;   // the first that was found and not used; or NULL
	const char *contradiction;  // of that; NULL if it is only not to be passed on
	struct string_vector lines;
};

/** Ready once the first three members are set, or left zero. */
struct source_files {
	struct string_vector prefixes;	// borrowed; each is OLD=NEW
	const char *symfs;		// or NULL
	bool is_passed_on;		// as in a page

	struct interner names;		     // each after the path of its binary
	VECTOR(struct source_file *) files;  // by the number of the name
	struct arena arena;
};

/**
 * The file that the debug information of @code calls @name. It lasts until source_files_fini().
 * @origin is that of the recording, or NULL.
 */
const struct source_file *source_files_get(struct source_files *files, const char *name,
					   const struct code *code, const struct origin *origin);
void source_files_fini(struct source_files *files);

/** @line counts from 1. NULL if the file has no such line. */
static inline const char *source_file_line(const struct source_file *file, uint64_t line)
{
	return line && line <= file->lines.count ? file->lines.items[line - 1] : NULL;
}
