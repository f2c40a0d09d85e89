#include "util/profile/shards.h"

#include "util/system/parallel.h"

enum {
	SHARDS_PER_JOB = 2,  // a worker holds a lock for a small part of its time
	FEWEST_SHARDS = 16,  // so that gathering them is shared out evenly
	MOST_SHARDS = 256,   // as each worker has a batch for each
};

void shards_init(struct shards *shards, unsigned jobs)
{
	size_t count =
		min_u64(max_u64((uint64_t)jobs * SHARDS_PER_JOB, FEWEST_SHARDS), MOST_SHARDS);

	*shards = (struct shards){ xcalloc(count, sizeof(*shards->items)), count, .jobs = jobs };
	vector_each(shard, shards)
		shard->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
}

void shards_fini(struct shards *shards)
{
	vector_each(shard, shards)
		sum_table_fini(&shard->sums);
	free(shards->items);
}

void shard_feed_init(struct shard_feed *feed, struct shards *shards)
{
	*feed = (struct shard_feed){ shards, xcalloc(shards->count, sizeof(*feed->batches)) };
}

static void add_batch(struct sum_table *sums, const struct sum_batch *batch)
{
	uint64_t hashes[SUMS_PER_BATCH];

	for (size_t i = 0; i < batch->count; i++) {
		hashes[i] = sum_hash(&batch->items[i]);
		table_prefetch_slot(&sums->index, hashes[i]);
	}
	for (size_t i = 0; i < batch->count; i++)
		table_prefetch_item(&sums->index, hashes[i], sums->items, sizeof(*sums->items));
	for (const struct sum *more = batch->items; more < batch->items + batch->count; more++) {
		struct sum *sum = sum_table_upsert(sums, more);

		if (sum->position == more->position)
			continue;
		sum->position = min_u64(sum->position, more->position);
		weight_add(&sum->weight, more->weight);
	}
}

void shard_feed_flush(struct shard_feed *feed, size_t number)
{
	struct shard *shard = &feed->shards->items[number];

	pthread_mutex_lock(&shard->lock);
	add_batch(&shard->sums, &feed->batches[number]);
	pthread_mutex_unlock(&shard->lock);
	feed->batches[number].count = 0;
}

void shard_feed_fini(struct shard_feed *feed)
{
	for (size_t shard = 0; shard < feed->shards->count; shard++)
		shard_feed_flush(feed, shard);
	free(feed->batches);
}

void ranks_init(struct ranks *ranks, uint64_t position_count)
{
	size_t words = position_count / 64 + 1;

	*ranks = (struct ranks){ xcalloc(words, sizeof(*ranks->bits)),
				 xcalloc(words, sizeof(*ranks->below)), words };
}

void ranks_fini(struct ranks *ranks)
{
	free((void *)ranks->bits);
	free(ranks->below);
}

size_t ranks_count(struct ranks *ranks)
{
	size_t count = 0;

	for (size_t word = 0; word < ranks->words; word++) {
		ranks->below[word] = count;
		count += __builtin_popcountll(ranks->bits[word]);
	}
	if (count >= UINT32_MAX)  // as for any table
		alloc_fail();
	return count;
}

struct ranking {
	struct shards *shards;
	struct ranks *ranks;
};

static void rank_shard(void *context, UNUSED unsigned worker, size_t shard)
{
	const struct ranking *job = context;
	struct sum_table *sums = &job->shards->items[shard].sums;

	table_index_fini(&sums->index);
	vector_each(sum, sums)
		ranks_add(job->ranks, sum->position);
}

size_t shards_rank(struct shards *shards, struct ranks *ranks)
{
	ranks_init(ranks, shards->position_count);
	parallel_for(shards->jobs, shards->count, rank_shard, &(struct ranking){ shards, ranks });
	return ranks_count(ranks);
}
