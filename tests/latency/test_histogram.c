#include "tests/support/unit.h"
#include "util/latency/histogram.h"

enum {
	ROUNDS = 400,
	MAX_VALUES = 1500
};

static int compare_values(const void *left, const void *right, UNUSED void *context)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/** Returns, sorted, the values that it adds: of any size, and spread widely or narrowly. */
static struct u64_vector fill(struct histogram *histogram, struct random *random)
{
	struct u64_vector values = { 0 };
	uint64_t least_shift = random_below(random, 64);
	uint64_t shifts = 1 + random_below(random, 64 - least_shift);

	vector_resize(&values, 1 + random_below(random, MAX_VALUES));
	vector_each(value, &values) {
		uint64_t shift = least_shift + random_below(random, shifts);

		*value = random_u64(random) >> shift;
		histogram_add(histogram, *value);
	}
	vector_sort(&values, compare_values, NULL);
	return values;
}

static void percentiles_are_within_the_stated_error(UNUSED void **state)
{
	static const size_t percents[QUANTILES] = { 0, 50, 90, 99, 100 };
	struct random random = { 1 };

	for (int round = 0; round < ROUNDS; round++) {
		AUTO(histogram_fini) struct histogram histogram = { 0 };
		AUTO_VECTOR struct u64_vector values = fill(&histogram, &random);
		uint64_t found[QUANTILES];
		size_t within = 1;

		histogram_quantiles(&histogram, found);
		for (int i = 0; i < QUANTILES; i++) {
			while (within * 100 < values.count * percents[i])
				within++;

			uint64_t exact = values.items[within - 1];
			uint64_t error = max_u64(exact, found[i]) - min_u64(exact, found[i]);

			assert_true((double)error <= (double)exact * HISTOGRAM_ERROR_PERCENT / 100);
			assert_true(!i || found[i - 1] <= found[i]);
		}
		assert_int_equal(found[QUANTILE_MIN], values.items[0]);
		assert_int_equal(found[QUANTILE_MAX], vector_last(&values));
	}
}

static void bins_adjoin_and_count_exactly(UNUSED void **state)
{
	struct random random = { 2 };

	for (int round = 0; round < ROUNDS; round++) {
		AUTO(histogram_fini) struct histogram histogram = { 0 };
		AUTO_VECTOR struct u64_vector values = fill(&histogram, &random);
		AUTO_VECTOR struct histogram_bins bins = histogram_bins(&histogram);
		size_t next = 0;

		vector_each(bin, &bins) {
			size_t first = next;

			for (; next < values.count && values.items[next] <= bin->high; next++)
				assert_true(values.items[next] >= bin->low);
			assert_int_equal(bin->count, next - first);
			assert_true(bin == bins.items || bin->low == bin[-1].high + 1);
		}
		assert_int_equal(next, values.count);
	}
}

static void memory_follows_the_range_and_not_the_count(UNUSED void **state)
{
	AUTO(histogram_fini) struct histogram histogram = { 0 };

	for (uint64_t value = 1 << 16; value < 1 << 18; value++)
		histogram_add(&histogram, value);
	assert_int_equal(histogram.buckets.count, 2 * 64);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_within_the_stated_error),
		cmocka_unit_test(bins_adjoin_and_count_exactly),
		cmocka_unit_test(memory_follows_the_range_and_not_the_count),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
