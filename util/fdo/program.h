/** The binary that a profile for a compiler is about, and which recorded DSOs are that build. */
#pragma once

#include "util/query/query.h"
#include "util/symbols/image.h"

/** It starts zeroed, and points into itself. */
struct program {
	const char *name;     // for messages
	struct image *image;  // its names are mangled
	bool *has_dso;	      // for each DSO of the profile

	struct symbol_cache *cache;
	struct image_sources sources;
	struct origin origin;
	struct dso dso;
	char *real_path;
};

/**
 * Opens the binary at @path or, if that is NULL, the one that has most of the selected samples of
 * @event. Fails if there are none of its own, or some of another build of it.
 */
MUST_CHECK struct error *program_open(struct program *program, const char *path,
				      const struct answer *answer, uint32_t event);
void program_fini(struct program *program);

/** The highest major version that follows @compiler, such as "GCC:", in its .comment; or 0. */
unsigned program_compiler_version(const struct program *program, const char *compiler);
