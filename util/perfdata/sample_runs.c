#include "util/perfdata/sample_runs.h"

#include "util/perfdata/decode.h"

enum {
	LANES = 16,		// about as many misses as a core can wait for at once
	FIXED_FIELDS_END = 47,	// the last byte of those that most samples have
	SHORTEST_KEPT = 8,
};

struct lane {
	const uint8_t *at, *end;
	struct sample_run run;
};

static inline void restart(struct sample_run *run, const uint8_t *bytes)
{
	run->bytes = bytes;
	run->count = run->size = run->id_count = 0;
	run->first_ns = UINT64_MAX;
	run->last_ns = 0;
}

static inline bool extend(struct sample_run *run, struct raw_record record, size_t room,
			  const struct record_layout *layout, uint32_t most_ids)
{
	if (record.type != PERF_RECORD_SAMPLE || record.size > room ||
	    record.size < layout->sample.rest)
		return false;

	uint64_t time_ns = load_u64(record.bytes + layout->sample.time, false);
	uint64_t id = layout->sample.id ? load_u64(record.bytes + layout->sample.id, false) : 0;
	uint32_t share = 0;

	while (share < run->id_count && run->shares[share].id != id)
		share++;
	if (share == most_ids || !time_is_real(time_ns))
		return false;
	if (share == run->id_count)
		run->shares[run->id_count++] = (struct run_share){ id, 0 };
	run->shares[share].count++;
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
	restart(&lane->run, lane->at);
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
	else if (layout->sample.time)
		extend(&lane->run, record, room, layout, MOST_RUN_IDS);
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

			if (lane->run.count &&
			    extend(&lane->run, record, left, &layout, MOST_RUN_IDS))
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

const struct sample_run *sample_runs_at(struct sample_runs *runs, const uint8_t *bytes, size_t room)
{
	while (runs->next < runs->count && runs->items[runs->next].bytes < bytes)
		runs->next++;
	if (runs->next == runs->count || runs->items[runs->next].bytes != bytes)
		return NULL;

	const struct sample_run *run = &runs->items[runs->next++];

	return run->size <= room ? run : NULL;
}

void sample_runs_measure(const struct sample_runs *runs, const uint8_t *bytes, size_t room,
			 const struct record_layout *layout, size_t limit, struct sample_run *run)
{
	const struct record_layout copy = *layout;  // which no store to the run can change

	if (runs && runs->next < runs->count)
		limit = min_u64(limit, runs->items[runs->next].bytes - bytes);
	restart(run, bytes);
	while (run->size < limit && room - run->size >= RECORD_HEADER_SIZE &&
	       extend(run, raw_record_at(bytes + run->size, false), room - run->size, &copy, 1))
		;
}
