/**
 * The weights of the page: one *posting* for each node, slice of time, event and thread. Those of a
 * baseline keep neither time nor tid, which mean nothing in another run.
 */
#pragma once

#include "util/select/subject.h"

/** The slices are this wide or wider. */
#define SLICE_QUANTUM_NS UINT64_C(1000000)

struct posting {
	uint32_t node, slice, event, thread;
	struct weight weight;
};

/** Either may be LABEL_ABSENT. */
struct posting_thread {
	uint64_t tid, comm;
};

struct postings {
	VECTOR(struct posting) all;   // in order of node
	struct interner threads;      // of struct posting_thread
	uint64_t start_ns, slice_ns;  // the start is a multiple of the width
	uint32_t slice_count;	      // 0 unless every sample has a time
};

void postings_init(struct postings *postings, const struct subject *subject,
		   const uint32_t *node_of_entry);
void postings_fini(struct postings *postings);
