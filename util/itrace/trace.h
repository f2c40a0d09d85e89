/**
 * A recording's trace, as the files of this folder share it.
 *
 * Each CPU or thread has a *buffer*. That is cut at its PSB packets into *pieces*, each of which
 * can be decoded on its own. Within a piece, a *run* is a stretch of one thread with one set of
 * mappings.
 */
#pragma once

#include "util/itrace/blocks.h"
#include "util/itrace/itrace_options.h"
#include "util/itrace/schedule.h"
#include "util/itrace/stacks.h"
#include "util/perfdata/chunk_reader.h"

/** A part of a buffer that lies in one place in the file. */
struct extent {
	uint64_t position;  // among those of all buffers, end to end
	const struct aux_data *data;
	uint64_t size;	// without padding
};

/** What goes on from one piece of a buffer to the next. */
struct progress {
	uint64_t instructions;
	uint64_t sampled;  // how many had run at the last sample
	uint64_t due_ns;   // when the next is due, if the period is a time; or 0 at first
	uint8_t ratio;	   // of the clock
};

/** For a period that is a time: whether an instruction that ran at @time_ns is to be a sample. */
static inline bool progress_reach(struct progress *progress, uint64_t time_ns, uint64_t period_ns)
{
	bool is_due = progress->due_ns;

	if (time_ns < progress->due_ns)
		return false;
	progress->due_ns = time_ns - time_ns % period_ns + period_ns;
	return is_due;
}

struct piece {
	const struct aux_data *data;  // that it begins in, which says whose buffer it is
	uint64_t position, size;
	uint64_t offset;	      // in its buffer, as the kernel counts
	uint64_t first_ns, limit_ns;  // its own time, and that of the next piece or UINT64_MAX
	uint32_t closing_size;	      // how much of the next piece goes with it; 0 if none follows
	bool is_first, follows_gap;

	// From the survey:
	struct progress start;
	size_t first_run;
	uint64_t last_ns, branches, records;
};

struct trace {
	struct chunk_maker maker;  // first, as the trace is found from it
	const struct recording *recording;
	const struct machine *machine;
	struct itrace_options options;
	struct trace_clock clock;
	bool compresses_returns, has_snapshots, is_per_cpu;
	uint64_t untimed_ns;  // without times, it comes after all records

	struct libipt *libipt;
	struct blocks *blocks;
	struct schedule schedule;
	VECTOR(struct extent) extents;
	VECTOR(struct piece) pieces;	// by buffer, and then in order
	uint64_t unsynchronised_bytes;	// that no PSB comes before

	struct stack_tree stacks;
	struct u32_vector run_stacks;	 // with which each run begins
	struct u64_vector chunk_pieces;	 // the first of each chunk, and then their number
	uint32_t events[MADE_EVENTS];
};

/** Finds the pieces. */
MUST_CHECK struct error *pieces_cut(struct trace *trace);

DEFINE_VECTOR(byte_vector, uint8_t);

MUST_CHECK struct error *pieces_read(const struct trace *trace, uint64_t position, uint64_t size,
				     struct byte_vector *bytes);

/**
 * Decodes all pieces side by side, to learn how each begins, and warns of what was lost. It chooses
 * the period if there is none, and adds to @samples how many each event will have.
 */
MUST_CHECK struct error *survey_run(struct trace *trace, unsigned jobs,
				    struct diagnostics *diagnostics, uint64_t samples[MADE_EVENTS]);

/** Reads the chunks of a trace that has been surveyed. */
struct chunk_maker sampler_maker(void);
