#include "tests/support/unit.h"
#include "util/base/table.h"
#include "util/system/parallel_sort.h"

static int compare_numbers(const void *left, const void *right, UNUSED void *context)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void any_count_in_any_order_comes_out_as_from_qsort(UNUSED void **state)
{
	static const size_t counts[] = { 0, 1, 2047, 2048, 2049, 4096, 6145, 11000 };

	for (size_t i = 0; i < 3 * ARRAY_LEN(counts); i++) {
		AUTO_VECTOR struct u64_vector sorted = { 0 }, expected = { 0 };

		for (uint64_t n = 0; n < counts[i / 3]; n++)
			vector_push(&sorted, i % 3 == 0 ? hash_u64(n) : i % 3 == 1 ? n : ~n);
		vector_extend(&expected, sorted.items, sorted.count);
		vector_sort(&expected, compare_numbers, NULL);
		vector_parallel_sort(1 + i % 4, &sorted, compare_numbers, NULL);
		for (size_t n = 0; n < sorted.count; n++)
			assert_int_equal(sorted.items[n], expected.items[n]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_count_in_any_order_comes_out_as_from_qsort),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
