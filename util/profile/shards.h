/**
 * Sums that all workers add to at once, and that still come out in the order of the input.
 *
 * The sums are divided by hash into shards, each with a lock of its own. Each keeps the least
 * position at which its key was seen. In the end its number is the count of sums that were seen
 * earlier, so neither the number of workers nor their timing shows in the result.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "util/base/cache_line.h"
#include "util/profile/items.h"

struct sum {
	uint64_t key, subkey;  // all sums with one key are in one shard
	uint64_t position;     // in the input; no two additions have the same
	struct weight weight;
};

static inline uint64_t sum_hash(const struct sum *sum)
{
	return hash_pair(sum->key, sum->subkey);
}

static inline bool sum_equal(const struct sum *a, const struct sum *b)
{
	return a->key == b->key && a->subkey == b->subkey;
}

DEFINE_TABLE(sum_table, struct sum, sum_hash, sum_equal);

struct shard {
	pthread_mutex_t lock;
	struct sum_table sums;
	GAP_BETWEEN_WORKERS;
};

struct shards {
	struct shard *items;
	size_t count;
	unsigned jobs;
	uint64_t position_count;  // for whoever hands out the positions to keep
};

void shards_init(struct shards *shards, unsigned jobs);
void shards_fini(struct shards *shards);

enum {
	SUMS_PER_BATCH = 64  // so many searches wait for memory side by side, and share a lock
};

/** What one worker has yet to add. */
struct shard_feed {
	struct shards *shards;
	struct sum_batch {
		size_t count;
		struct sum items[SUMS_PER_BATCH];
	} * batches;  // for each shard
};

void shard_feed_init(struct shard_feed *feed, struct shards *shards);
void shard_feed_flush(struct shard_feed *feed, size_t number);

/** Adds what is left. */
void shard_feed_fini(struct shard_feed *feed);

static inline void shard_feed_add(struct shard_feed *feed, struct sum sum)
{
	size_t shard = (hash_u64(sum.key) >> 32) * feed->shards->count >> 32;
	struct sum_batch *batch = &feed->batches[shard];

	batch->items[batch->count++] = sum;
	if (batch->count == SUMS_PER_BATCH)
		shard_feed_flush(feed, shard);
}

/** A set of positions, which can then say how many of them lie below any one. */
struct ranks {
	_Atomic uint64_t *bits;
	uint32_t *below;  // for each word
	size_t words;
};

void ranks_init(struct ranks *ranks, uint64_t position_count);
void ranks_fini(struct ranks *ranks);

/** Any thread may call. */
static inline void ranks_add(struct ranks *ranks, uint64_t position)
{
	atomic_fetch_or_explicit(&ranks->bits[position / 64], UINT64_C(1) << position % 64,
				 memory_order_relaxed);
}

/** Ends the adding, and returns the size of the set. */
size_t ranks_count(struct ranks *ranks);

static inline uint32_t ranks_below(const struct ranks *ranks, uint64_t position)
{
	return ranks->below[position / 64] +
	       __builtin_popcountll(ranks->bits[position / 64] &
				    ((UINT64_C(1) << position % 64) - 1));
}

/** Ends the adding, makes @ranks the positions of all sums, and returns their count. */
size_t shards_rank(struct shards *shards, struct ranks *ranks);
