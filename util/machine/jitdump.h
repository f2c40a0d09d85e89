/**
 * A jitdump file: the functions that a runtime compiled, each with its time, its code and perhaps
 * its lines. A function is known by the offset of its code in the file, which no other shares and
 * which stays the same when it moves.
 */
#pragma once

#include "util/base/text.h"
#include "util/machine/dso.h"
#include "util/perfdata/recording.h"

struct jit_function {
	uint64_t offset, size;	// of its code, in the file
	uint64_t address;	// at which it was first loaded
	const char *name;
	size_t first_row, row_count;
	struct cursor eh_frame;	 // its unwind table, in the file; mostly empty
};

/** The position of the code from an address on. Within a function the addresses never fall. */
struct jit_row {
	uint64_t address;
	const char *file;  // or NULL
	uint32_t line;
};

/** A function was loaded at, or moved to, an address. */
struct jit_placement {
	uint64_t time_ns;  // by the recording's clock
	uint64_t address;
	size_t function;
};

struct jit_attempt {
	const char *path;
	const char *refusal;  // NULL for the file that was read
	bool is_missing, is_contradicted;
};

struct jitdump {
	const char *recorded_path;
	VECTOR(struct jit_attempt) attempts;  // in the order tried
	const char *path;		      // of the file that was read, or NULL
	bool is_cut;			      // its last record is not whole
	bool has_estimated_times;	      // the recording has another clock

	uint16_t machine;    // as in ELF
	uint64_t line_bias;  // what the runtime added to the addresses of rows

	struct text bytes;
	VECTOR(struct jit_function) functions;	  // by offset
	VECTOR(struct jit_placement) placements;  // in the file's order
	VECTOR(struct jit_row) rows;
	struct arena arena;
};

/** Folders that hold files at their recorded paths. Either may be NULL. */
struct jit_roots {
	const char *stored, *symfs;
	/** Why the file at @path is not the dump @dso, or NULL. Without it, any is believed. */
	const char *(*contradiction)(const void *context, const struct dso *dso, const char *path);
	const void *context;
};

/** Whether @record is the mapping by which a runtime announces its jit-PID.dump. */
bool jitdump_is_announced_by(const struct sideband *record);

/**
 * Finds and reads the file that @mmap announces. If none will do, the result has no functions.
 * @reads, one for all the dumps of a recording, keeps a file from being read over and over.
 */
struct jitdump *jitdump_new(const struct recording *recording, const struct sideband *mmap,
			    const struct dso *dso, struct jit_roots roots, struct u64_map *reads);
void jitdump_free(struct jitdump *dump);

/** The function whose code is at @offset, or NULL. */
const struct jit_function *jitdump_function(const struct jitdump *dump, uint64_t offset);

/** The source position of the code at @offset; false if the dump gives none. */
bool jitdump_line(const struct jitdump *dump, uint64_t offset, const char **file, uint32_t *line);
