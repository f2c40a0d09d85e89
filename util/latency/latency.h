/**
 * What the calls of a recording cost: by function, by caller and by call path, and the slowest
 * ones. Costs come in arrays of *measures*, as in a paired call: nanoseconds, then each counter.
 */
#pragma once

#include "util/latency/histogram.h"
#include "util/latency/latency_slowest.h"

enum latency_order {
	// The quantiles are orders too, and come first.
	LATENCY_BY_INCLUSIVE = QUANTILES,
	LATENCY_BY_EXCLUSIVE,
	LATENCY_BY_CALLS,
	LATENCY_BY_UNPAIRED,
	LATENCY_BY_NAME,
	LATENCY_ORDERS
};

const char *latency_order_name(enum latency_order order);

struct latency_options {
	struct string_vector names;  // of the functions to show, or shell patterns; none for all
	enum latency_order order;
	uint64_t row_limit, slowest;
	bool wants_tree;

	/** If set, it too is handed each call of the functions to show. */
	pairing_consumer *observe;
	void *observer;
};

struct latency_cost {
	uint64_t inclusive, exclusive;
};

struct latency_spread {
	struct histogram histogram;  // of each call's inclusive cost
	uint64_t quantiles[QUANTILES];
};

struct latency_caller {
	const char *name;  // NULL stands for the calls within no other
	uint64_t calls;
	uint64_t *inclusive;  // of those that are not recursive
};

struct latency_row {
	struct callee callee;
	bool is_wanted;
	uint64_t calls;
	struct latency_cost *costs;  // the inclusive one counts recursion once
	struct latency_spread *spreads;
	VECTOR(struct latency_caller) callers;	// the heaviest first
};

struct latency_path {
	const char *name;
	uint64_t id;  // a hash of the names along it, and so the same in every recording
	const struct latency_path *caller;  // NULL for an outermost call
	uint32_t depth;
	uint64_t calls;
	struct latency_cost *costs;
	uint64_t *outermost;  // the inclusive cost of its calls, or 0 if they are recursive
};

struct latency {
	const struct latency_options *options;
	struct pairing pairing;
	size_t measures;
	uint64_t calls;
	uint64_t *totals;  // the sums of the exclusive costs, which shares are of

	VECTOR(struct latency_row) rows;    // numbered as the pairing's callees
	VECTOR(struct latency_path) paths;  // numbered as its paths

	// What is to be shown, in order.
	VECTOR(const struct latency_row *) shown;
	VECTOR(const struct latency_path *) tree;  // each path is followed by those within it
	struct slowest slowest;

	struct arena arena;
};

/** @latency is zeroed. Call latency_fini() whether or not it succeeds. */
MUST_CHECK struct error *latency_measure(struct latency *latency, const struct answer *answer,
					 const struct pairing_options *pairing,
					 const struct latency_options *options);
void latency_fini(struct latency *latency);

static inline const char *latency_counter(const struct latency *latency, size_t measure)
{
	return latency->pairing.counters.items[measure - 1];
}

struct latency_path_id {
	char hex[17];
};

struct latency_path_id latency_path_id(const struct latency_path *path);

/** The names along @path, outermost first. The caller frees the vector. */
struct string_vector latency_path_names(const struct latency_path *path);
