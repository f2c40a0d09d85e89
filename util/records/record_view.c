#include "util/records/record_view.h"

#include <sys/mman.h>

#include "util/records/record_type.h"

enum {
	LANES = 16,		// about as many misses as a core can wait for at once
	FIXED_FIELDS_END = 47,	// the last byte of those that most samples have
};

void record_view_move(struct record_view *view, int fd, uint64_t offset, uint64_t end)
{
	record_view_fini(view);

	void *bytes = mmap(NULL, end - offset, PROT_READ, MAP_PRIVATE, fd, (off_t)offset);

	if (bytes != MAP_FAILED)
		*view = (struct record_view){ bytes, offset, end };
}

void record_view_fini(struct record_view *view)
{
	if (view->bytes)
		munmap((void *)view->bytes, view->end - view->offset);
	*view = (struct record_view){ 0 };
}

/** Over the record that seems to begin at @bytes, or else over one word. */
static inline size_t guess_step(const uint8_t *bytes, bool swap)
{
	struct raw_record record = raw_record_at(bytes, swap);
	bool is_likely = record.type && record.type < RECORD_TYPE_LIMIT && record.size &&
			 record.size % sizeof(uint64_t) == 0;

	return is_likely ? record.size : sizeof(uint64_t);
}

/**
 * A record is found only through the size of the one before, so a plain walk waits for memory at
 * each. This walks many lanes at once, each from a guessed start. A wrong guess costs only time.
 */
void record_view_prefetch(const struct record_view *view, uint64_t offset, uint64_t end, bool swap)
{
	const uint8_t *bytes = record_view_at(view, offset);
	size_t lane_size = (end - offset) / LANES / sizeof(uint64_t) * sizeof(uint64_t);
	size_t reached[LANES] = { 0 };

	for (bool moved = true; moved;) {
		moved = false;
		for (size_t lane = 0; lane < LANES; lane++) {
			const uint8_t *start = bytes + lane * lane_size;

			if (reached[lane] >= lane_size)
				continue;
			reached[lane] += guess_step(start + reached[lane], swap);
			__builtin_prefetch(start + reached[lane]);
			__builtin_prefetch(start + reached[lane] + FIXED_FIELDS_END);
			moved = true;
		}
	}
}
