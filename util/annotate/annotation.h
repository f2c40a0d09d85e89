/**
 * A function's instructions and source lines, each with its samples. Making one needs the open
 * recording; the result needs only the annotator and the profile.
 *
 * Every `weights` has one item for each column of the hot functions, with the samples that fell
 * there. As many *totals* follow, which add what was called or inlined from there.
 */
#pragma once

#include "util/annotate/hot_functions.h"
#include "util/annotate/source_files.h"
#include "util/disasm/disassembler.h"
#include "util/replay/replay.h"

struct annotator {
	const struct replay *replay;
	struct image *const *images;  // by function, for a merge of several recordings; else NULL
	const struct hot_functions *hot;
	struct diagnostics *diagnostics;  // for its warnings, in place of the replay's; or NULL
	bool leaves_warnings;		  // to a caller that notes those of many at once
	bool is_intel;
	struct source_files sources;
	struct interner strings;
	struct interner left_out;  // the binaries that may not be passed on
};

/** A line of source. A sample counts for the innermost line of its instruction. */
struct annotated_line {
	const char *file;  // equal names are the same pointer
	uint32_t line;
	const struct source_file *source;
	struct weight *weights;
	double heat;  // the sum of its shares of the function's events
	double total_heat;
	bool makes_calls;  // that have samples, as a line of the real function
	uint64_t counted;  // for hit_is_new()
};

/** A line, and the function, real or inlined, that it is in. */
struct annotated_place {
	const char *function;  // or NULL; equal names are the same pointer
	struct annotated_line *line;
};

struct instruction {
	uint64_t address;
	const char *text;
	const uint8_t *bytes;
	size_t size;
	bool is_target;	 // of a branch in its function
	enum branch_kind branch;
	uint64_t target;	  // of a branch, or of data that it refers to; 0 if unknown
	const char *target_name;  // such as "main+0x1c"; or NULL
	struct weight *weights;
	uint64_t counted;		       // for hit_is_new()
	const struct annotated_place *places;  // the real function's first, then what it inlined
	size_t place_count;
};

/** From the target of backward jumps to the last of them. Loops that overlap differ in lane. */
struct loop {
	size_t head, tail;  // positions of instructions
	unsigned lane;	    // outer loops tend to have lower ones
};

enum {
	MAX_LANES = 8  // loops that would need more are left out
};

struct annotation {
	const struct hot_functions *hot;
	const struct function *function;
	struct weight *weights;
	double share;	       // of the samples, on average over the events
	const char *binary;    // that the code was read from
	const char *own_file;  // of source; or NULL
	unsigned machine;      // as in an ELF header
	bool is_raw;	       // the architecture cannot be disassembled
	bool has_calls;	       // some totals are of samples in other functions, or in recursion
	bool has_raw;	       // some instructions could not be
	VECTOR(struct instruction) instructions;
	VECTOR(struct loop) loops;  // by head
	unsigned lane_count;
	VECTOR(struct annotated_line *) lines;	    // by file, the function's own first, and line
	VECTOR(struct annotated_line *) hot_lines;  // those with samples, the hottest first
	VECTOR(struct annotated_line *) calling_lines;	// those that make calls, by total
	struct arena arena;
};

void annotator_fini(struct annotator *annotator);

static inline struct image *annotator_image(const struct annotator *annotator,
					    const struct dso *dso)
{
	return replay_image(annotator->replay, dso);
}

/** Fails, and leaves nothing to free, if the function's code is not to be had. */
MUST_CHECK struct error *annotation_init(struct annotation *annotation, struct annotator *annotator,
					 const struct hot_function *function);
void annotation_fini(struct annotation *annotation);

/** The totals that follow @weights, which may be NULL. */
static inline const struct weight *annotation_totals(const struct annotation *annotation,
						     const struct weight *weights)
{
	return weights ? weights + annotation->hot->events.count : NULL;
}

static inline const struct profile_dso *annotation_dso(const struct annotation *annotation)
{
	return &annotation->hot->profile->dsos.items[annotation->function->dso.n];
}
