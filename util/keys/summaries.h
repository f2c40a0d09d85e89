/** Columns that sum up the samples of a row, as a mean does, and so do not divide rows. */
#pragma once

#include "util/keys/cell.h"

struct summary_sample {
	uint64_t value, second_value;  // of the key's labels; 0 if it has none
	struct weight weight;
};

struct summary {
	size_t sum_count;  // of the numbers that a row keeps, which start as 0
	void (*add)(const struct summary *summary, struct summary_sample sample, uint64_t *sums);
	/** @total is the period of all rows. */
	struct cell (*cell)(const struct summary *summary, const uint64_t *sums, uint64_t total,
			    struct arena *arena);

	// For the shares of a few classes, one for each sum:
	unsigned (*class_of)(uint64_t value);  // or the count of sums, for none
	const char *const *classes;
};

/** Of the label: its total; its mean; its total over that of the second, and that in percent. */
extern const struct summary summary_total, summary_mean, summary_ratio, summary_share;

/** The mean period of a sample, and that as a share of the total. */
extern const struct summary summary_mean_period, summary_mean_overhead;

/** The shares of the period by parts of a data source. */
extern const struct summary summary_operations, summary_caches, summary_memories, summary_tlbs;
