/** The text of source files, each read once. */
#pragma once

#include <time.h>

#include "util/base/interner.h"

struct source_file {
	const char *path;  // where it was found; NULL if it was not
	time_t modified;
	struct string_vector lines;
};

/** Ready once the first two members are set, or left zero. */
struct source_files {
	struct string_vector prefixes;	// borrowed; each is OLD=NEW
	const char *symfs;		// or NULL

	struct interner names;
	VECTOR(struct source_file *) files;  // by the number of the name
	struct arena arena;
};

/** The file that the debug information calls @name. It lasts until source_files_fini(). */
const struct source_file *source_files_get(struct source_files *files, const char *name);
void source_files_fini(struct source_files *files);

/** @line counts from 1. NULL if the file has no such line. */
static inline const char *source_file_line(const struct source_file *file, uint64_t line)
{
	return line && line <= file->lines.count ? file->lines.items[line - 1] : NULL;
}
