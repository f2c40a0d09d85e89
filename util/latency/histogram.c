#include "util/latency/histogram.h"

enum {
	BUCKET_BITS = 6,
	WANTED_BINS = 16
};

static const struct {
	const char *name;
	unsigned percent;
} quantiles[QUANTILES] = {
	{ "min", 0 }, { "p50", 50 }, { "p90", 90 }, { "p99", 99 }, { "max", 100 }
};

const char *quantile_name(enum quantile quantile)
{
	return quantiles[quantile].name;
}

/** Numbers the ranges of values that agree in their highest set bit and the @bits after it. */
static uint64_t range_of(uint64_t value, unsigned bits)
{
	uint64_t shift = 63 - __builtin_clzll(value | UINT64_C(1) << bits) - bits;

	return (shift << bits) + (value >> shift);
}

static struct histogram_bin range_bounds(uint64_t range, unsigned bits)
{
	uint64_t shift = max_u64(range >> bits, 1) - 1, low = (range - (shift << bits)) << shift;

	return (struct histogram_bin){ .low = low, .high = low + ((UINT64_C(1) << shift) - 1) };
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
	histogram->min = histogram->count++ ? min_u64(histogram->min, value) : value;
	histogram->max = max_u64(histogram->max, value);
	++*u64_map_at(&histogram->buckets, range_of(value, BUCKET_BITS));
}

void histogram_fini(struct histogram *histogram)
{
	u64_map_fini(&histogram->buckets);
}

static int compare_buckets(const void *left, const void *right, UNUSED void *context)
{
	const struct u64_pair *a = left, *b = right;

	return COMPARE(a->key, b->key);
}

/** @rank counts from 1, and @sorted holds the histogram's buckets. */
static uint64_t value_at(const struct histogram *histogram, const struct u64_pair *sorted,
			 uint64_t rank)
{
	if (rank <= 1)
		return histogram->min;
	if (rank == histogram->count)
		return histogram->max;
	for (; rank > sorted->value; sorted++)
		rank -= sorted->value;

	struct histogram_bin bucket = range_bounds(sorted->key, BUCKET_BITS);
	uint64_t low = max_u64(bucket.low, histogram->min);

	return low + (min_u64(bucket.high, histogram->max) - low) / 2;
}

void histogram_quantiles(const struct histogram *histogram, uint64_t values[QUANTILES])
{
	AUTO_VECTOR VECTOR(struct u64_pair) sorted = { 0 };

	vector_extend(&sorted, histogram->buckets.items, histogram->buckets.count);
	vector_sort(&sorted, compare_buckets, NULL);
	for (enum quantile quantile = 0; quantile < QUANTILES; quantile++) {
		uint64_t rank = (histogram->count * quantiles[quantile].percent + 99) / 100;

		values[quantile] = sorted.count ? value_at(histogram, sorted.items, rank) : 0;
	}
}

struct histogram_bins histogram_bins(const struct histogram *histogram)
{
	struct histogram_bins bins = { 0 };
	unsigned bits = BUCKET_BITS;

	if (!histogram->count)
		return bins;
	while (bits &&
	       range_of(histogram->max, bits) - range_of(histogram->min, bits) >= WANTED_BINS)
		bits--;

	uint64_t first = range_of(histogram->min, bits), range = first;

	do
		vector_push(&bins, range_bounds(range, bits));
	while (range++ < range_of(histogram->max, bits));
	vector_each(bucket, &histogram->buckets) {
		uint64_t low = range_bounds(bucket->key, BUCKET_BITS).low;

		bins.items[range_of(low, bits) - first].count += bucket->value;
	}
	return bins;
}
