/**
 * A list of fixed-size items that is too long for memory. A short one stays there, and the rest of
 * a long one goes to an unlinked temporary file. A spool remembers its first failure, after which
 * it seems shorter than it should be, so ask spool_check() before trusting what was read.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"

struct spool;

struct spool *spool_new(size_t item_size);
void spool_free(struct spool *spool);

static inline void spool_release(struct spool **spool)
{
	spool_free(*spool);
}

/** Any thread may call, but none may read meanwhile. */
void spool_add(struct spool *spool, const void *items, size_t count);
uint64_t spool_count(const struct spool *spool);

/** Hands over the first failure, if there was one. @spool may be NULL. */
MUST_CHECK struct error *spool_check(struct spool *spool);

/** Reads the items from @next up to @end. Readers may run side by side. */
struct spool_reader {
	struct spool *spool;
	uint64_t next, end;
	struct text block;
	size_t used;  // bytes of the block
};

/** The item lasts until the next call. NULL at the end. */
const void *spool_next(struct spool_reader *reader);
void spool_reader_fini(struct spool_reader *reader);

typedef int spool_order(const void *left, const void *right, void *context);

/** Sorts in a few megabytes. @order must tell apart any items that differ. */
void spool_sort(struct spool *spool, spool_order *order, void *context);
