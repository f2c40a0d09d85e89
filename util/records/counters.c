#include "util/records/counters.h"

static uint8_t size_of_fields(uint64_t fields)
{
	return (uint8_t)(__builtin_popcountll(fields) * sizeof(uint64_t));
}

struct readings readings_decode(struct cursor *cursor, const struct attr *attr, int32_t tid)
{
	uint64_t format = attr->read_format;
	uint8_t times_size = size_of_fields(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	struct readings readings = {
		.count = 1,
		.stride = sizeof(uint64_t) +
			  size_of_fields(format & (PERF_FORMAT_ID | READ_FORMAT_LOST)),
		.id_offset = sizeof(uint64_t),
		.swap = cursor->swap,
		.tid = attr_has(attr, ATTR_INHERIT) ? tid : COUNTER_SHARED,
	};

	if (format & PERF_FORMAT_GROUP) {
		uint64_t count = cursor_u64(cursor);

		cursor_take(cursor, times_size);
		readings.count = cursor_fit(cursor, count, readings.stride);
	} else {  // the times stand between the value and its id
		readings.stride += times_size;
		readings.id_offset += times_size;
	}
	readings.next = cursor_take(cursor, (uint64_t)readings.count * readings.stride);
	if (cursor->overrun || !(format & PERF_FORMAT_ID))
		readings.count = 0;
	return readings;
}

struct counter readings_take(struct readings *readings)
{
	struct counter reading = {
		.id = load_u64(readings->next + readings->id_offset, readings->swap),
		.tid = readings->tid,
		.value = load_u64(readings->next, readings->swap),
	};

	assert(readings->count);
	readings->next += readings->stride;
	readings->count--;
	return reading;
}

uint64_t counter_advance(struct counter *counter, uint64_t value)
{
	uint64_t before = counter->value;

	if (value < before) {
		if (counter->tid == COUNTER_SHARED)  // a stale reading, already counted
			return 0;
		before = 0;  // a new thread with an old tid
	}
	counter->value = value;
	return value - before;
}
