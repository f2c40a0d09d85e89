/** How often each instruction ran, counted by blocks, which is many times quicker than one by one.
 */
#pragma once

#include "util/itrace/flow.h"

struct block_sum {
	uint64_t ip;
	const struct block *block;
	uint32_t count;	 // of its instructions that ran
	uint64_t times;
};

static inline uint64_t block_sum_hash(const struct block_sum *sum)
{
	return hash_u64(sum->ip);
}

static inline bool block_sum_equal(const struct block_sum *a, const struct block_sum *b)
{
	return a->ip == b->ip && a->block == b->block && a->count == b->count;
}

DEFINE_TABLE(block_sum_table, struct block_sum, block_sum_hash, block_sum_equal);

/** Zeroed sums are empty. */
struct block_sums {
	struct block_sum_table table;
	size_t taken_sums;
	uint32_t taken_instructions, taken_bytes;  // of the next
};

static inline void block_sums_add(struct block_sums *sums, const struct step *step)
{
	if (step->count)
		block_sum_table_upsert(&sums->table,
				       &(struct block_sum){ step->ip, step->block, step->count, 0 })
			->times++;
}

static inline void block_sums_fini(struct block_sums *sums)
{
	block_sum_table_fini(&sums->table);
	*sums = (struct block_sums){ 0 };
}

/** Takes the next instruction, and returns how often it ran. At 0, the sums are empty again. */
static inline uint64_t block_sums_take(struct block_sums *sums, uint64_t *ip)
{
	if (sums->taken_sums == sums->table.count) {
		block_sums_fini(sums);
		return 0;
	}

	const struct block_sum *sum = &sums->table.items[sums->taken_sums];

	*ip = sum->ip + sums->taken_bytes;
	sums->taken_bytes += sum->block->sizes[sums->taken_instructions++];
	if (sums->taken_instructions == sum->count) {
		sums->taken_sums++;
		sums->taken_instructions = sums->taken_bytes = 0;
	}
	return sum->times;
}
