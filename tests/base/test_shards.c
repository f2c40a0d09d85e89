#include "tests/support/unit.h"
#include "util/profile/shards.h"
#include "util/system/parallel.h"

enum {
	TASKS = 40,
	PER_TASK = 500,
	KEYS = 3000
};

static struct sum sum_at(uint64_t position)
{
	uint64_t key = hash_u64(position) % KEYS;

	return (struct sum){ key / 3, key % 3, position, { 1, position } };
}

/** The tasks take the input from its end, so that least positions come last. */
static void feed_task(void *shards, UNUSED unsigned worker, size_t task)
{
	struct shard_feed feed;

	shard_feed_init(&feed, shards);
	for (size_t i = 0; i < PER_TASK; i++)
		shard_feed_add(&feed, sum_at((TASKS - 1 - task) * PER_TASK + i));
	shard_feed_fini(&feed);
}

static void sums_rank_as_one_thread_would_number_them(UNUSED void **state)
{
	AUTO(sum_table_fini) struct sum_table expected = { 0 };

	for (uint64_t position = 0; position < (uint64_t)TASKS * PER_TASK; position++) {
		struct sum more = sum_at(position), key = { more.key, .subkey = more.subkey };

		weight_add(&sum_table_upsert(&expected, &key)->weight, more.weight);
	}
	for (unsigned jobs = 1; jobs <= 9; jobs += 4) {
		AUTO(shards_fini) struct shards shards;
		AUTO(ranks_fini) struct ranks ranks;

		shards_init(&shards, jobs);
		shards.position_count = (uint64_t)TASKS * PER_TASK;
		parallel_for(jobs, TASKS, feed_task, &shards);
		assert_int_equal(shards_rank(&shards, &ranks), expected.count);
		vector_each(shard, &shards) {
			vector_each(sum, &shard->sums) {
				const struct sum *wanted =
					&expected.items[ranks_below(&ranks, sum->position)];

				assert_true(sum_equal(sum, wanted));
				assert_memory_equal(&sum->weight, &wanted->weight,
						    sizeof(sum->weight));
			}
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sums_rank_as_one_thread_would_number_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
