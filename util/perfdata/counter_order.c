/**
 * A ring buffer that is written backwards (perf record --overwrite) holds the newest readings
 * first, so differences taken in the order of the file would be wrong.
 */
#include "util/perfdata/indexer.h"
#include "util/system/file.h"

struct timed_reading {
	uint64_t time_ns, id, value;
	uint64_t key;  // in counter_gains
	int32_t tid;
};

DEFINE_VECTOR(timed_readings, struct timed_reading);

static void gather_sample(const struct event *event, struct raw_record record, uint64_t position,
			  struct timed_readings *all)
{
	if (!(event->attr.sample_type & PERF_SAMPLE_READ) ||
	    record.size < event->layout.sample.rest)
		return;

	size_t time = event->layout.sample.time;
	uint64_t time_ns = time ? load_u64(record.bytes + time, record.swap) : 0;

	for (struct readings readings = indexer_readings(event, record); readings.count;) {
		struct counter reading = readings_take(&readings);

		vector_push(all, (struct timed_reading){ time_ns, reading.id, reading.value,
							 position + readings.count, reading.tid });
	}
}

static struct error *gather_chunk(const struct recording *recording, const struct chunk *chunk,
				  struct timed_readings *all)
{
	AUTO_FREE uint8_t *bytes = xmalloc(chunk->size);
	ssize_t size = file_read_at(chunk->fd, bytes, chunk->size, chunk->offset);
	struct id_memo memo = { 0 };

	if (size < 0)
		return error_from_errno("cannot read %s", recording->path);
	for (ssize_t at = 0; at + RECORD_HEADER_SIZE <= size;) {
		struct raw_record record = raw_record_at(bytes + at, recording->swap);

		if (record_is_junk(record) || record.size > size - at)
			break;

		uint32_t event = record.type == PERF_RECORD_SAMPLE
					 ? sample_find_event(recording, record, &memo)
					 : NO_EVENT;

		if (event != NO_EVENT)
			gather_sample(&recording->events.items[event], record,
				      chunk->first_position + at, all);
		at += record.size;
	}
	return NULL;
}

static int compare_readings(const void *left, const void *right, UNUSED void *context)
{
	const struct timed_reading *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->value, b->value) ?: COMPARE(a->key, b->key);
}

struct error *counter_order_restore(const struct indexer *indexer)
{
	struct recording *recording = indexer->recording;
	AUTO_VECTOR struct timed_readings all = { 0 };
	AUTO(counter_table_fini) struct counter_table counters = { 0 };
	struct error *error = NULL;

	vector_each(chunk, &recording->chunks)
		error = error ?: gather_chunk(recording, chunk, &all);
	vector_sort(&all, compare_readings, NULL);
	vector_each(counter, &indexer->counters)
		recording_event_of_id(recording, counter->id)->sample_records -= counter->gains;
	vector_each(reading, &all) {
		struct event *event = recording_event_of_id(recording, reading->id);
		struct counter key = { .id = reading->id, .tid = reading->tid };
		uint64_t gain =
			counter_advance(counter_table_upsert(&counters, &key), reading->value);

		if (event && gain) {
			event->sample_records++;
			*u64_map_at(&recording->counter_gains, reading->key) = gain;
		}
	}
	return error;
}
