#include "util/perfdata/sample_runs.h"

#include "util/perfdata/decode.h"

enum {
	LANES = 16,		// about as many misses as a core can wait for at once
	FIXED_FIELDS_END = 47,	// the last byte of those that most samples have
	SHORTEST_KEPT = 8,
};

struct lane {
	const uint8_t *at, *end;
	uint64_t id;
	struct sample_run run;
};

static inline bool extend(struct sample_run *run, struct raw_record record, size_t room,
			  const struct record_layout *layout, uint64_t id)
{
	if (!sample_is_like(record, room, layout, id))
		return false;

	uint64_t time_ns = load_u64(record.bytes + layout->sample.time, false);

	if (!time_is_real(time_ns))
		return false;
	run->first_ns = min_u64(run->first_ns, time_ns);
	run->last_ns = max_u64(run->last_ns, time_ns);
	run->size += record.size;
	run->count++;
	return true;
}

static void end_run(struct sample_runs *runs, struct lane *lane)
{
	if (lane->run.count >= SHORTEST_KEPT)
		vector_push(runs, lane->run);
	lane->run = (struct sample_run){ lane->at, .first_ns = UINT64_MAX };
}

/** Over the record that seems to begin where the lane is, or else over one word. */
static size_t begin_run(struct sample_runs *runs, struct lane *lane, size_t room, bool swap)
{
	struct raw_record record = raw_record_at(lane->at, swap);
	const struct record_layout *layout = &runs->layout;

	end_run(runs, lane);
	if (!record.type || record.type >= RECORD_TYPE_LIMIT || !record.size ||
	    record.size % sizeof(uint64_t))
		record.size = sizeof(uint64_t);
	else if (layout->sample.time && room >= layout->sample.rest)
		extend(&lane->run, record, room, layout,
		       lane->id = load_u64(lane->at + layout->sample.id, false));
	return record.size;
}

static int compare_runs(const void *left, const void *right, UNUSED void *context)
{
	return COMPARE(((const struct sample_run *)left)->bytes,
		       ((const struct sample_run *)right)->bytes);
}

/**
 * A record is found only through the size of the one before, so a plain walk waits for memory at
 * each. This walks many lanes at once, each from a guessed start. A wrong guess costs only time.
 */
void sample_runs_foresee(struct sample_runs *runs, const uint8_t *bytes, size_t size, bool swap)
{
	const struct record_layout layout = runs->layout;
	size_t lane_size = size / LANES / sizeof(uint64_t) * sizeof(uint64_t);
	struct lane lanes[LANES];

	runs->count = runs->next = 0;
	for (size_t i = 0; i < LANES; i++)
		lanes[i] =
			(struct lane){ bytes + i * lane_size, .end = bytes + (i + 1) * lane_size };
	for (bool moved = true; moved;) {
		moved = false;
		for (struct lane *lane = lanes; lane < lanes + LANES; lane++) {
			if (lane->end - lane->at < RECORD_HEADER_SIZE)
				continue;

			struct raw_record record = raw_record_at(lane->at, false);
			size_t left = bytes + size - lane->at;

			if (lane->run.count && extend(&lane->run, record, left, &layout, lane->id))
				lane->at += record.size;
			else
				lane->at += min_u64(begin_run(runs, lane, left, swap), left);
			__builtin_prefetch(lane->at);
			__builtin_prefetch(lane->at + FIXED_FIELDS_END);
			moved = true;
		}
	}
	for (size_t i = 0; i < LANES; i++)
		end_run(runs, &lanes[i]);
	vector_sort(runs, compare_runs, NULL);
}

struct sample_run sample_runs_at(struct sample_runs *runs, const uint8_t *bytes, size_t room,
				 const struct record_layout *wanted, size_t limit)
{
	const struct record_layout layout = *wanted;
	struct sample_run run = { bytes, .first_ns = UINT64_MAX };
	uint64_t id = load_u64(bytes + layout.sample.id, false);

	for (; runs && runs->next < runs->count; runs->next++) {
		const struct sample_run *next = &runs->items[runs->next];

		if (next->bytes > bytes) {
			limit = min_u64(limit, next->bytes - bytes);
			break;
		}
		if (next->bytes == bytes && next->size <= room &&
		    !memcmp(&layout.sample, &runs->layout.sample, sizeof(layout.sample)))
			return *next;
	}
	while (run.size < limit && room - run.size >= RECORD_HEADER_SIZE &&
	       extend(&run, raw_record_at(bytes + run.size, false), room - run.size, &layout, id))
		;
	return run;
}
