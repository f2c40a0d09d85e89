#include "util/system/parallel_sort.h"

#include "util/system/parallel.h"

enum {
	BLOCK = 2048  // items that one task sorts, or writes in a round of merging
};

struct sorting {
	char *from, *to;
	size_t count, item_size;
	size_t run;  // the length of the sorted runs in @from
	int (*compare)(const void *left, const void *right, void *context);
	void *context;
};

static char *item_at(const struct sorting *job, size_t position)
{
	return job->from + position * job->item_size;
}

static bool goes_before(const struct sorting *job, size_t a, size_t b)
{
	return job->compare(item_at(job, a), item_at(job, b), job->context) < 0;
}

static void sort_block(void *context, UNUSED unsigned worker, size_t block)
{
	const struct sorting *job = context;

	qsort_r(item_at(job, block * BLOCK), min_u64(BLOCK, job->count - block * BLOCK),
		job->item_size, job->compare, job->context);
}

/** A search finds where the block begins in each of its two runs, so no merge is one long task. */
static void merge_block(void *context, UNUSED unsigned worker, size_t block)
{
	const struct sorting *job = context;
	size_t out = block * BLOCK, done = out % (2 * job->run), first = out - done;
	size_t middle = min_u64(first + job->run, job->count);
	size_t end = min_u64(middle + job->run, job->count);
	size_t taken = done - min_u64(done, end - middle);  // from the first run

	for (size_t most = min_u64(done, middle - first); taken < most;) {
		size_t guess = taken + (most - taken) / 2;

		if (goes_before(job, first + guess, middle + done - guess - 1))
			taken = guess + 1;
		else
			most = guess;
	}
	for (size_t a = first + taken, b = middle + done - taken;
	     out < min_u64((block + 1) * BLOCK, end); out++) {
		size_t *next = b == end || (a < middle && goes_before(job, a, b)) ? &a : &b;

		memcpy(job->to + out * job->item_size, item_at(job, (*next)++), job->item_size);
	}
}

void parallel_sort(unsigned jobs, void *items, size_t count, size_t item_size,
		   int (*compare)(const void *left, const void *right, void *context),
		   void *context)
{
	AUTO_FREE char *spare = xreallocarray(NULL, count, item_size);
	struct sorting job = { items, spare, count, item_size, BLOCK, compare, context };
	size_t blocks = (count + BLOCK - 1) / BLOCK;

	parallel_for(jobs, blocks, sort_block, &job);
	for (; job.run < count; job.run *= 2) {
		char *merged = job.to;

		parallel_for(jobs, blocks, merge_block, &job);
		job.to = job.from;
		job.from = merged;
	}
	if (job.from == spare)
		memcpy(items, spare, count * item_size);
}
