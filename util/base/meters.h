/**
 * Where the process spent its time, and how its caches fared, for -v.
 *
 * The serial time of a piece of work is its span: the CPU time of the longest chain of steps that
 * must follow each other, which no number of cores would shorten. As it is CPU time, it reads alike
 * on a busy machine, and with more --jobs than cores. Waits for a lock or a disk are not in it.
 *
 * CPU clocks belong to the process, so the meters do too.
 */
#pragma once

#include "util/base/macros.h"

enum {
	MAX_METERS = 32	 // of each kind; later names are not kept
};

struct times {
	uint64_t wall_ns, cpu_ns, serial_ns;
};

struct meters {
	struct stage_meter {
		const char *name;
		struct times times;
		bool is_aside;	// it ran beside the stages, whose CPU time includes its own
	} stages[MAX_METERS];
	struct cache_meter {
		const char *name;
		uint64_t hits, misses;
	} caches[MAX_METERS];
};

/** The calling thread's CPU time, in which each parallel loop counts for its span alone. */
uint64_t span_clock(void);
void span_clock_set(uint64_t ns);

/**
 * Begins the first stage. Only the stages that the calling thread begins are timed. As its clock
 * costs a system call, a span is 0 unless *@is_shown, which must not change once workers run.
 */
void meters_start(const bool *is_shown);

/** Turns that on or off for this thread, and returns what it was. A loop is part of one stage. */
bool meters_time_stages(bool is_wanted);

// Names are literals, and what is noted under equal names is summed.
void meters_begin_stage(const char *name);
void meters_add_aside(const char *name, uint64_t serial_ns);

/** This takes a lock, so a worker counts for itself and calls it once. */
void meters_count(const char *name, uint64_t hits, uint64_t misses);

/** Ends the last stage. Unused meters have no name. */
struct meters meters_read(void);
