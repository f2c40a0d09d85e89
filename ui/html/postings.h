/**
 * The weights of the page: one *posting* for each node, slice of time, event and strand. Those of a
 * baseline keep neither time nor tid, which mean nothing in another run.
 */
#pragma once

#include "util/select/subject.h"

/** The slices are this wide or wider. */
#define SLICE_QUANTUM_NS UINT64_C(1000000)

struct posting {
	uint32_t node, slice, event, strand;
	struct weight weight;
};

/**
 * A thread under one name and, in wall time, in one state that one waker ends. These are the values
 * of labels, and any may be LABEL_ABSENT.
 */
struct strand {
	uint64_t tid, comm, state, cause, waker, waker_tid;
};

struct postings {
	VECTOR(struct posting) all;  // in order of node
	struct interner strands;
	struct u64_vector latest_ns;  // the last time of each strand
	uint64_t first_ns, last_ns;
	uint64_t start_ns, slice_ns;  // the start is a multiple of the width
	uint32_t slice_count;	      // 0 unless every sample has a time
};

void postings_init(struct postings *postings, const struct subject *subject,
		   const uint32_t *node_of_entry);
void postings_fini(struct postings *postings);
