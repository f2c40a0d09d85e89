#include "tests/support/unit.h"
#include "util/base/table.h"
#include "util/system/spool.h"

static int compare(const void *left, const void *right, UNUSED void *context)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void assert_sorts(uint64_t count)
{
	AUTO(spool_release) struct spool *spool = spool_new(sizeof(uint64_t));
	AUTO(spool_reader_fini) struct spool_reader reader = { spool, .end = count };
	uint64_t seen = 0;

	for (uint64_t i = 0; i < count; i++)
		spool_add(spool, &(uint64_t){ i * 7919 % count }, 1);
	spool_sort(spool, compare, NULL);
	for (const uint64_t *item; (item = spool_next(&reader));)
		assert_int_equal(*item, seen++);
	assert_int_equal(seen, count);
	assert_null(spool_check(spool));
}

static void sorts_in_memory_and_across_runs(UNUSED void **state)
{
	assert_sorts(0);
	assert_sorts(1000);
	assert_sorts(270001);
}

static void says_if_items_were_lost(UNUSED void **state)
{
	AUTO(spool_release) struct spool *spool = spool_new(1 << 20);
	AUTO_FREE char *item = xcalloc(1, 1 << 20);

	setenv("TMPDIR", "/dev/null", true);
	spool_add(spool, item, 1);
	unsetenv("TMPDIR");

	struct error *error = spool_check(spool);

	assert_non_null(error);
	error_free(error);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sorts_in_memory_and_across_runs),
		cmocka_unit_test(says_if_items_were_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
