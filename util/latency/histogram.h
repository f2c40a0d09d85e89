/**
 * The distribution of any number of values, in bounded memory. Each power of two is cut into 64
 * buckets, and only those that are used exist. A zeroed histogram is empty.
 */
#pragma once

#include "util/base/table.h"

/** No percentile is further than this from the true one: half of a bucket, rounded up. */
#define HISTOGRAM_ERROR_PERCENT 0.8

struct histogram {
	struct u64_map buckets;
	uint64_t count, min, max;
};

void histogram_add(struct histogram *histogram, uint64_t value);
void histogram_fini(struct histogram *histogram);

enum quantile {
	QUANTILE_MIN,
	QUANTILE_P50,
	QUANTILE_P90,
	QUANTILE_P99,
	QUANTILE_MAX,
	QUANTILES
};

const char *quantile_name(enum quantile quantile);

/**
 * A percentile is the least value that at least that share of the values do not exceed. Those
 * that are the least or the greatest value are exact. All are 0 if there are no values.
 */
void histogram_quantiles(const struct histogram *histogram, uint64_t values[QUANTILES]);

struct histogram_bin {
	uint64_t low, high;  // both belong to it
	uint64_t count;
};

DEFINE_VECTOR(histogram_bins, struct histogram_bin);

/**
 * Adjoining bins from the least value to the greatest, with exact counts: powers of two, cut finer
 * if they would be few. The caller frees the vector.
 */
struct histogram_bins histogram_bins(const struct histogram *histogram);
