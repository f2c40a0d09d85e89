/**
 * The cache lines that cores took from each other, with the offsets, code and threads that touched
 * them. A line is a piece of memory, not an address: two processes have one only in a shared
 * mapping, wherever each has that mapped.
 */
#pragma once

#include "util/memory/access_counts.h"
#include "util/query/query.h"
#include "util/report/report.h"

/** What makes a line contended, and sorts the lines. */
enum sharing_measure {
	SHARING_TOTAL_HITM,
	SHARING_LOCAL_HITM,
	SHARING_REMOTE_HITM,
	SHARING_PEER,
};

/** What divides the accesses at one offset into rows. */
enum sharing_key {
	SHARING_BY_PID = 1,
	SHARING_BY_TID = 2,
	SHARING_BY_CODE = 4,
	SHARING_BY_DSO = 8,
};

struct sharing_options {
	enum sharing_measure measure;
	unsigned keys;
	bool shows_all;	 // the lines below 0.05% too, down to those that nobody fought for
	struct graph_options graph;
};

/** A load's latency counts for the first of these that it is. */
enum sharing_latency {
	LATENCY_REMOTE_HITM,
	LATENCY_LOCAL_HITM,
	LATENCY_REMOTE_PEER,
	LATENCY_LOCAL_PEER,
	LATENCY_OTHER_LOAD,
	SHARING_LATENCIES
};

/** The accesses from one CPU. */
struct sharing_cpu {
	uint32_t cpu, node;  // or NO_NODE
	uint64_t contended, stores;
};

/** A line, or one row of it. */
struct sharing_part {
	struct access_counts counts;
	uint64_t address;  // as the first of its samples had it; the line's start, for a line
	uint64_t physical_lines;	 // more than one if its page was moved
	struct u32_vector memory_nodes;	 // of those
	struct entry example;
};

struct sharing_thread {
	int32_t pid, tid;
	const char *name;
};

struct sharing_row {
	struct sharing_part part;
	uint64_t ip;
	struct weight latencies[SHARING_LATENCIES];  // the period is the sum of the cycles
	VECTOR(struct sharing_cpu) cpus;	     // in order
	VECTOR(struct sharing_thread) threads;	     // in order of tid
	uint32_t graph_row;
};

struct sharing_line {
	struct sharing_part part;
	uint64_t period;
	frame_id data;			  // of the first sample's address
	VECTOR(struct sharing_row) rows;  // by offset, and then the most contended first
};

struct sharing {
	const struct profile *profile;
	const struct features *features;
	struct sharing_options options;
	uint64_t line_size;

	struct access_counts total;
	struct access_counts shared;  // on lines with any HITM or peer hit
	uint64_t shared_lines;
	VECTOR(struct sharing_line) lines;  // those to show, the most contended first

	// For call graphs. The report has no tables if there are none.
	struct layout layout;
	struct selection selection;
	struct report report;
};

/** Reads the query's one recording, which query_open() has opened. */
MUST_CHECK struct error *sharing_measure(struct sharing *sharing, struct query *query,
					 struct answer *answer,
					 const struct sharing_options *options, uint64_t line_size);
void sharing_fini(struct sharing *sharing);

/** The ACCESS() bits that @measure sums. */
uint64_t sharing_kinds(enum sharing_measure measure);

/** In cycles; 0 without samples. */
static inline double sharing_mean_latency(const struct sharing_row *row, enum sharing_latency kind)
{
	return (double)row->latencies[kind].period / (double)(row->latencies[kind].samples ?: 1);
}
