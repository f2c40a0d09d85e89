#include "util/perfdata/indexer.h"

enum {
	CHUNK_SIZE = 256 * 1024,  // stays in a core's cache, and repays a system call
	MISC_FILTERED_BY_BPF = 1 << 15,
	SIMPLEPERF_TRACING_DATA = 32777,
};

/** Where a record lies. */
struct place {
	int fd;
	uint64_t offset;
};

void indexer_init(struct indexer *indexer, struct recording *recording)
{
	*indexer = (struct indexer){ .recording = recording, .chunk.fd = -1 };
	recording->first_sample_ns = UINT64_MAX;
}

static void end_chunk(struct indexer *indexer)
{
	struct recording *recording = indexer->recording;

	indexer->chunk.counter_count =
		recording->counter_starts.count - indexer->chunk.first_counter;
	if (indexer->chunk.size)
		vector_push(&recording->chunks, indexer->chunk);
}

static void begin_chunk(struct indexer *indexer, struct place place)
{
	end_chunk(indexer);
	indexer->chunk = (struct chunk){
		.fd = place.fd,
		.offset = place.offset,
		.first_position = indexer->chunk.first_position + indexer->chunk.size,
		.first_ns = UINT64_MAX,
		.first_counter = indexer->recording->counter_starts.count,
	};
	indexer->chunk_has_untimed = false;
}

static inline bool chunk_can_take(const struct chunk *chunk, struct place place)
{
	return chunk->offset + chunk->size == place.offset && chunk->fd == place.fd &&
	       chunk->size < CHUNK_SIZE;
}

/** A chunk has one time for all its untimed records, so another time begins a new chunk. */
static uint64_t place_untimed(struct indexer *indexer, struct place place)
{
	if (indexer->chunk_has_untimed && indexer->chunk.untimed_ns != indexer->released_ns)
		begin_chunk(indexer, place);
	indexer->chunk_has_untimed = true;
	indexer->chunk.untimed_ns = indexer->released_ns;
	return indexer->released_ns;
}

static void note_moments(struct indexer *indexer, uint64_t first_ns, uint64_t last_ns)
{
	indexer->chunk.first_ns = min_u64(indexer->chunk.first_ns, first_ns);
	indexer->chunk.last_ns = max_u64(indexer->chunk.last_ns, last_ns);
	indexer->latest_ns = max_u64(indexer->latest_ns, last_ns);
}

static void note_sample_times(struct recording *recording, uint64_t first_ns, uint64_t last_ns)
{
	recording->first_sample_ns = min_u64(recording->first_sample_ns, first_ns);
	recording->last_sample_ns = max_u64(recording->last_sample_ns, last_ns);
}

/** What `perf stat record` writes, whose events have no period, is all in records of perf's own. */
static bool is_of_counting(const struct recording *recording, struct raw_record record)
{
	struct cursor body = raw_record_body(record);
	bool is_unit_or_scale = record.type == RECORD_EVENT_UPDATE && cursor_u64(&body) <= 1;

	return (is_unit_or_scale ||
		(record.type >= RECORD_THREAD_MAP && record.type <= RECORD_STAT_ROUND)) &&
	       recording->events.count && !recording->events.items[0].attr.sample_period;
}

/** For a record that few readers want, since leaving it out would end the chunk. */
static void pass_over(struct indexer *indexer, struct raw_record record, struct place place)
{
	if (!chunk_can_take(&indexer->chunk, place) && is_of_counting(indexer->recording, record))
		begin_chunk(indexer, place);
	if (chunk_can_take(&indexer->chunk, place))
		indexer->chunk.size += record.size;
}

static inline struct moment add_to_chunk(struct indexer *indexer, struct place place, uint16_t size,
					 uint64_t time_ns)
{
	struct chunk *chunk = &indexer->chunk;

	if (unlikely(!chunk_can_take(chunk, place)))
		begin_chunk(indexer, place);
	if (unlikely(!time_is_set(time_ns) || !recording_is_sortable(indexer->recording)))
		time_ns = place_untimed(indexer, place);
	note_moments(indexer, time_ns, time_ns);
	chunk->size += size;
	return (struct moment){ time_ns, chunk->first_position + chunk->size - size };
}

static void take_reading(struct indexer *indexer, struct counter reading, uint64_t time_ns)
{
	struct recording *recording = indexer->recording;
	struct event *event = recording_event_of_id(recording, reading.id);

	if (!event) {
		recording->orphan_samples++;
		return;
	}

	struct counter *counter = counter_table_upsert(
		&indexer->counters, &(struct counter){ .id = reading.id, .tid = reading.tid });

	if (counter->noted_for != recording->chunks.count + 1) {
		counter->noted_for = recording->chunks.count + 1;
		vector_push(&recording->counter_starts, *counter);
	}

	bool has_gained = counter_advance(counter, reading.value);

	event->sample_records += has_gained;
	counter->gains += has_gained;
	indexer->has_late_readings |= time_ns < counter->read_ns;
	counter->read_ns = time_ns;
}

struct readings indexer_readings(const struct event *event, struct raw_record record)
{
	size_t tid_offset = event->layout.sample.tid;
	int32_t tid =
		tid_offset ? (int32_t)load_u32(record.bytes + tid_offset + 4, record.swap) : -1;
	struct cursor rest = raw_record_from(record, event->layout.sample.rest);

	return readings_decode(&rest, &event->attr, tid);
}

static void take_readings(struct indexer *indexer, struct event *event, struct raw_record record,
			  uint64_t time_ns)
{
	struct readings readings = indexer_readings(event, record);

	event->sample_records += !readings.count;
	while (readings.count)
		take_reading(indexer, readings_take(&readings), time_ns);
}

/** Finds the event of each share. False if any needs more than counting, or has another layout. */
static bool find_events(const struct indexer *indexer, const struct sample_run *run,
			struct event **events)
{
	const struct recording *recording = indexer->recording;

	for (size_t i = 0; i < run->id_count; i++) {
		uint64_t id = recording->events.count > 1 ? run->shares[i].id : 0;
		uint64_t position = id ? u64_map_get(&recording->event_of_id, id, NO_EVENT) : 0;

		if (position == NO_EVENT)
			return false;
		events[i] = &recording->events.items[position];
		if (events[i]->attr.sample_type & PERF_SAMPLE_READ ||
		    memcmp(&events[i]->layout.sample, &indexer->foreseen->layout.sample,
			   sizeof(events[i]->layout.sample)) != 0)
			return false;
	}
	return true;
}

/** Takes the run of samples that follow @first within @room, and returns the bytes they fill. */
static size_t take_run(struct indexer *indexer, struct event *event, struct raw_record first,
		       size_t room)
{
	struct recording *recording = indexer->recording;
	struct chunk *chunk = &indexer->chunk;

	if (first.swap || !recording_is_sortable(recording))
		return 0;

	const struct sample_run *run =
		indexer->foreseen ? sample_runs_at(indexer->foreseen, first.bytes, room) : NULL;
	struct event *events[MOST_RUN_IDS];
	struct sample_run measured;

	if (!run || !find_events(indexer, run, events)) {
		sample_runs_measure(indexer->foreseen, first.bytes, room, &event->layout,
				    first.size + CHUNK_SIZE - min_u64(chunk->size, CHUNK_SIZE),
				    &measured);
		run = &measured;
		for (size_t i = 0; i < run->id_count; i++)
			events[i] = event;
	}
	if (run->count <= 1 || run->size < first.size)	// the latter if the file is being changed
		return 0;
	for (size_t i = 0; i < run->id_count; i++)
		events[i]->sample_records += run->shares[i].count - !i;
	chunk->size += run->size - first.size;
	chunk->sample_records += run->count - 1;
	recording->record_counts[PERF_RECORD_SAMPLE] += run->count - 1;
	note_moments(indexer, run->first_ns, run->last_ns);
	note_sample_times(recording, run->first_ns, run->last_ns);
	return run->size - first.size;
}

/** Takes a sample, and perhaps more that follow within @room. Returns the bytes that they fill. */
static size_t take_samples(struct indexer *indexer, struct raw_record record, struct place place,
			   size_t room)
{
	struct recording *recording = indexer->recording;
	uint32_t position = sample_find_event(recording, record, &indexer->memo);

	recording->record_counts[PERF_RECORD_SAMPLE]++;
	if (position == NO_EVENT) {
		recording->orphan_samples++;
		pass_over(indexer, record, place);
		return record.size;
	}

	struct event *event = &recording->events.items[position];
	bool is_whole = record.size >= event->layout.sample.rest;  // else a chunk reader counts it
	uint64_t time_ns = is_whole && event->layout.sample.time
				   ? load_u64(record.bytes + event->layout.sample.time, record.swap)
				   : 0;

	add_to_chunk(indexer, place, record.size, time_ns);
	indexer->chunk.sample_records++;
	if (time_is_real(time_ns))
		note_sample_times(recording, time_ns, time_ns);
	if (event->attr.sample_type & PERF_SAMPLE_READ && is_whole) {
		take_readings(indexer, event, record, time_ns);
		return record.size;
	}
	event->sample_records++;
	return record.size + (time_ns ? take_run(indexer, event, record, room) : 0);
}

static void take_deferred_chain(struct indexer *indexer, struct raw_record record, int32_t tid)
{
	struct recording *recording = indexer->recording;
	struct cursor body = raw_record_body(record);
	struct deferred_chain deferred = { .cookie = cursor_u64(&body), .tid = tid };

	deferred.chain = words_take(&body, cursor_u64(&body));
	if (body.overrun) {
		indexer->malformed++;
		return;
	}

	uint32_t number = interner_add(&recording->deferred_words, deferred.chain.bytes,
				       deferred.chain.count * sizeof(uint64_t));

	deferred.chain.bytes = interner_get(&recording->deferred_words, number);
	deferred_table_intern(&recording->deferred_chains, &deferred);
}

static void take_lost_samples(struct recording *recording, const struct sideband *sideband)
{
	if (!recording->events.count)
		return;

	struct event *event = &recording->events.items[sideband->head.event];

	if (sideband->head.misc & MISC_FILTERED_BY_BPF)
		event->filtered_samples += sideband->lost;
	else
		event->lost_samples += sideband->lost;
}

static void take_throttle(struct indexer *indexer, const struct sideband *sideband)
{
	uint32_t event = u64_map_get(&indexer->recording->event_of_id, sideband->throttle.id,
				     sideband->head.event);

	vector_push(&indexer->throttles,
		    (struct throttle){ sideband->throttle.stream_id, sideband->throttle.time_ns,
				       event, sideband->head.type == PERF_RECORD_UNTHROTTLE });
}

static void take_sideband(struct indexer *indexer, struct raw_record record, struct place place)
{
	struct recording *recording = indexer->recording;
	struct sideband sideband;

	if (!sideband_decode(&sideband, recording, record)) {
		indexer->malformed++;
		return;
	}
	sideband.head.moment = add_to_chunk(indexer, place, record.size, sideband.head.time_ns);
	switch (record.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_CGROUP:
		sideband.name =
			*sideband.name ? arena_strdup(&recording->arena, sideband.name) : "";
		vector_push(&recording->sideband, sideband);
		break;
	case PERF_RECORD_LOST:
		recording->lost_records += sideband.lost;
		break;
	case PERF_RECORD_LOST_SAMPLES:
		take_lost_samples(recording, &sideband);
		break;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		take_throttle(indexer, &sideband);
		break;
	case RECORD_CALLCHAIN_DEFERRED:
		take_deferred_chain(indexer, record, sideband.head.tid);
		break;
	default:
		break;
	}
}

static void take_other(struct indexer *indexer, struct raw_record record, struct place place)
{
	bool is_known = record_type_name(record.type);

	// The bytes may be mapped, and a name must not lose its end once that has been found.
	indexer->copy.count = 0;
	text_add_bytes(&indexer->copy, record.bytes, record.size);
	record.bytes = (const uint8_t *)indexer->copy.items;
	indexer->recording
		->record_counts[is_known				 ? record.type
				: record.type == SIMPLEPERF_TRACING_DATA ? RECORD_TRACING_DATA
									 : RECORD_UNKNOWN]++;
	if (is_known && record.type < RECORD_FIRST_USER_TYPE) {
		take_sideband(indexer, record, place);
		return;
	}
	if (record.type == SIMPLEPERF_TRACING_DATA) {
		struct cursor body = raw_record_body(record);

		features_decode(indexer->recording, FEATURE_TRACING_DATA,
				cursor_slice(&body, cursor_u32(&body)));
	} else if (!is_known) {
		indexer->unknown_type = record.type;
	} else if (record.type == RECORD_FINISHED_ROUND) {
		indexer->released_ns = indexer->last_round_ns;
		indexer->last_round_ns = indexer->latest_ns;
	} else {
		indexer->malformed += !metadata_take(indexer->recording, record);
		indexer->memo = (struct id_memo){ 0 };	// it may have brought new ids
	}
	pass_over(indexer, record, place);
}

size_t indexer_take(struct indexer *indexer, const uint8_t *bytes, size_t size, int fd,
		    uint64_t offset)
{
	const bool swap = indexer->recording->swap;
	size_t taken = 0;

	while (size - taken >= RECORD_HEADER_SIZE) {
		struct raw_record record = raw_record_at(bytes + taken, swap);
		struct place place = { fd, offset + taken };

		if (unlikely(record.size > size - taken || record_is_junk(record)))
			break;
		if (record.type == PERF_RECORD_SAMPLE) {
			taken += take_samples(indexer, record, place, size - taken);
		} else if (!record_carries_payload(record.type)) {
			take_other(indexer, record, place);
			taken += record.size;
		} else {
			break;
		}
	}
	return taken;
}

static int compare_moments(const void *left, const void *right, UNUSED void *context)
{
	const struct sideband *a = left, *b = right;

	return moment_before(b->head.moment, a->head.moment) -
	       moment_before(a->head.moment, b->head.moment);
}

void indexer_finish(struct indexer *indexer)
{
	struct recording *recording = indexer->recording;

	end_chunk(indexer);
	vector_sort(&recording->sideband, compare_moments, NULL);
	if (!recording->last_sample_ns)
		recording->first_sample_ns = 0;
	recording->first_recorded_ns = recording->first_sample_ns;
	recording->last_recorded_ns = recording->last_sample_ns;
}

void indexer_fini(struct indexer *indexer)
{
	vector_fini(&indexer->throttles);
	counter_table_fini(&indexer->counters);
	text_fini(&indexer->copy);
}
