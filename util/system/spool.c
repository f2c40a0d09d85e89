#include "util/system/spool.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "util/system/file.h"

enum {
	MOST_IN_MEMORY = 1 << 20,  // bytes
	ITEMS_PER_BLOCK = 256,
	ITEMS_PER_RUN = 1 << 17,
};

struct items {
	int fd;	 // or -1
	uint64_t count_in_file;
	struct text tail;  // those after the file's
};

struct spool {
	size_t item_size;
	struct items items;
	pthread_mutex_t lock;
	struct error *error;
	bool has_failed;
};

struct spool *spool_new(size_t item_size)
{
	struct spool *spool = xmalloc(sizeof(*spool));

	*spool = (struct spool){ item_size, .items.fd = -1, .lock = PTHREAD_MUTEX_INITIALIZER };
	return spool;
}

void spool_free(struct spool *spool)
{
	if (!spool)
		return;
	if (spool->items.fd >= 0)
		close(spool->items.fd);
	text_fini(&spool->items.tail);
	error_free(spool->error);
	free(spool);
}

static void fail(struct spool *spool, struct error *error)
{
	spool->has_failed |= error != NULL;
	spool->error = error_first(spool->error, error);
}

static void write_tail(struct spool *spool)
{
	struct items *items = &spool->items;

	if (items->fd < 0 && !spool->has_failed)
		fail(spool, file_temporary(&items->fd));
	if (!spool->has_failed && !file_write(items->fd, items->tail.items, items->tail.count))
		fail(spool,
		     error_from_errno("writing a temporary file in %s (set TMPDIR to move it)",
				      file_temporary_root()));
	if (!spool->has_failed)
		items->count_in_file += items->tail.count / spool->item_size;
	items->tail.count = 0;
}

void spool_add(struct spool *spool, const void *items, size_t count)
{
	pthread_mutex_lock(&spool->lock);
	text_add_bytes(&spool->items.tail, items, count * spool->item_size);
	if (spool->items.tail.count >= MOST_IN_MEMORY)
		write_tail(spool);
	pthread_mutex_unlock(&spool->lock);
}

uint64_t spool_count(const struct spool *spool)
{
	return spool->items.count_in_file + spool->items.tail.count / spool->item_size;
}

struct error *spool_check(struct spool *spool)
{
	struct error *error = spool ? spool->error : NULL;

	if (error)
		spool->error = NULL;
	return error;
}

/** Replaces @block with up to @most items from @first on, and returns how many. */
static size_t load(struct spool *spool, uint64_t first, uint64_t most, struct text *block)
{
	const struct items *items = &spool->items;
	bool is_in_file = first < items->count_in_file;
	uint64_t end = is_in_file ? items->count_in_file : spool_count(spool);
	size_t count = first < end ? min_u64(most, end - first) : 0;

	block->count = 0;
	if (!count)
		return 0;
	vector_reserve(block, count * spool->item_size);
	if (!is_in_file) {
		memcpy(block->items,
		       items->tail.items + (first - items->count_in_file) * spool->item_size,
		       count * spool->item_size);
	} else if (file_read_at(items->fd, block->items, count * spool->item_size,
				first * spool->item_size) != (ssize_t)(count * spool->item_size)) {
		pthread_mutex_lock(&spool->lock);
		fail(spool, error_from_errno("reading a temporary file"));
		pthread_mutex_unlock(&spool->lock);
		return 0;
	}
	block->count = count * spool->item_size;
	return count;
}

const void *spool_next(struct spool_reader *reader)
{
	if (reader->used == reader->block.count) {
		reader->used = 0;
		reader->next +=
			load(reader->spool, reader->next,
			     min_u64(reader->end - reader->next, ITEMS_PER_BLOCK), &reader->block);
		if (!reader->block.count)
			return NULL;
	}
	reader->used += reader->spool->item_size;
	return reader->block.items + reader->used - reader->spool->item_size;
}

void spool_reader_fini(struct spool_reader *reader)
{
	text_fini(&reader->block);
}

/** Moves the items of @spool into a new one, and leaves it empty. */
static struct spool *take_items(struct spool *spool)
{
	struct spool *old = spool_new(spool->item_size);

	old->items = spool->items;
	spool->items = (struct items){ .fd = -1 };
	return old;
}

/** A sorted part of the items, and the least of them that is left. */
struct run {
	struct spool_reader reader;
	const void *head;
};

DEFINE_VECTOR(runs, struct run);

static void sort_runs(struct spool *spool, spool_order *order, void *context, struct runs *runs)
{
	AUTO(spool_release) struct spool *old = take_items(spool);
	AUTO(text_fini) struct text block = { 0 };

	for (uint64_t first = 0, count; (count = load(old, first, ITEMS_PER_RUN, &block));
	     first += count) {
		qsort_r(block.items, count, spool->item_size, order, context);
		spool_add(spool, block.items, count);
		vector_push(runs,
			    (struct run){ .reader = { .next = first, .end = first + count } });
	}
	fail(spool, spool_check(old));
}

/** Restores the order of a binary heap below @at. */
static void sift_down(struct runs *heap, size_t at, spool_order *order, void *context)
{
	struct run *runs = heap->items;

	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count &&
			 order(runs[child + 1].head, runs[child].head, context) < 0;
		if (order(runs[at].head, runs[child].head, context) <= 0)
			return;

		struct run parent = runs[at];

		runs[at] = runs[child];
		runs[child] = parent;
	}
}

void spool_sort(struct spool *spool, spool_order *order, void *context)
{
	AUTO_VECTOR struct runs runs = { 0 }, heap = { 0 };

	sort_runs(spool, order, context, &runs);
	if (runs.count < 2)
		return;

	AUTO(spool_release) struct spool *old = take_items(spool);

	vector_each(run, &runs) {
		run->reader.spool = old;
		run->head = spool_next(&run->reader);
		if (run->head)
			vector_push(&heap, *run);
		else
			spool_reader_fini(&run->reader);
	}
	for (size_t i = heap.count; i-- > 0;)
		sift_down(&heap, i, order, context);
	while (heap.count) {
		spool_add(spool, heap.items->head, 1);
		heap.items->head = spool_next(&heap.items->reader);
		if (!heap.items->head) {
			spool_reader_fini(&heap.items->reader);
			heap.items[0] = heap.items[--heap.count];
		}
		sift_down(&heap, 0, order, context);
	}
	fail(spool, spool_check(old));
}
