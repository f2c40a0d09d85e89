/**
 * Where things lie in memory changes how fast the same code runs. Left alone, that is a bias that
 * no number of runs averages out. Changed for each pair, it is noise, which the test sees.
 */
#pragma once

#include "util/base/diagnostics.h"
#include "util/base/interner.h"

/** A zeroed one is ready. */
struct layout_shuffler {
	VECTOR(struct mapped_file {
		const char *path;
		int side;
		size_t variant;
	}) files;
	struct interner paths, known;
	struct u64_map sides_of_path;
	char *ballast;	// memory that takes the pages which a file has left
	size_t ballast_used;
};

/** Notes that a command has run the code of @path. */
void layout_note_file(struct layout_shuffler *shuffler, int side, size_t variant, const char *path);

/** Reads into other physical pages each file that one of these commands runs and the other side
 * does not. */
void layout_move_files(struct layout_shuffler *shuffler, const size_t variants[2],
		       struct diagnostics *diagnostics);

/** The file that the side's first command runs where its @variant runs @path; or else @path. */
const char *layout_counterpart(const struct layout_shuffler *shuffler, int side, size_t variant,
			       const char *path);
void layout_shuffler_fini(struct layout_shuffler *shuffler);

/** Our environment, and a variable of random length. */
char **layout_pad_environment(struct arena *arena);

/**
 * Gives the paths in which two @commands differ the same, random length, by repeating a slash.
 * The second command may be NULL. The caller frees the @lines.
 */
void layout_pad_paths(const char *const commands[2], char *lines[2]);
