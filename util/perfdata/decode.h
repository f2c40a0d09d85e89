/** Turning a kernel record's bytes into the structs of record.h. For the reader's own files. */
#pragma once

#include "util/perfdata/recording.h"

#define NO_EVENT UINT32_MAX

/** The last id looked up. Records come in runs from one ring buffer, so it mostly recurs. */
struct id_memo {
	uint64_t id;
	uint32_t event;
};

/** The event of a sample, or NO_EVENT. A zeroed @memo is ready, as id 0 means the first event. */
static inline uint32_t sample_find_event(const struct recording *recording,
					 struct raw_record record, struct id_memo *memo)
{
	if (recording->events.count <= 1)
		return recording->events.count ? 0 : NO_EVENT;

	size_t offset = recording->events.items[0].layout.sample.id;

	if (unlikely(!offset || offset + sizeof(uint64_t) > record.size))
		return 0;

	uint64_t id = load_u64(record.bytes + offset, record.swap);

	if (unlikely(id != memo->id)) {
		memo->id = id;
		memo->event = id ? (uint32_t)u64_map_get(&recording->event_of_id, id, NO_EVENT) : 0;
	}
	return memo->event;
}

/** Whether @record is a sample that fits in @room, has its fixed fields, and has @id if any. */
static inline bool sample_is_like(struct raw_record record, size_t room,
				  const struct record_layout *layout, uint64_t id)
{
	return record.type == PERF_RECORD_SAMPLE && record.size <= room &&
	       record.size >= layout->sample.rest &&
	       (!layout->sample.id ||
		load_u64(record.bytes + layout->sample.id, record.swap) == id);
}

/** Whether a record with this time has a place of its own in the order. */
static inline bool time_is_set(uint64_t time_ns)
{
	return time_ns && time_ns != UINT64_MAX;
}

/** Without trailers the side-band has no times, so only the order of the file can be trusted. */
static inline bool recording_is_sortable(const struct recording *recording)
{
	return recording->events.count &&
	       attr_has(&recording->events.items[0].attr, ATTR_SAMPLE_ID_ALL);
}

/** The next @count words of @cursor; none, and an overrun, if they are not all there. */
static inline struct words words_take(struct cursor *cursor, uint64_t count)
{
	size_t fitting = cursor_fit(cursor, count, sizeof(uint64_t));

	return (struct words){ cursor_take(cursor, fitting * sizeof(uint64_t)), (uint32_t)fitting,
			       cursor->swap };
}

/** The fields that follow the call chain. */
#define SAMPLE_TAIL_FIELDS                                                          \
	(~(uint64_t)(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |    \
		     PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |         \
		     PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | \
		     PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN))

/** Sets those of the SAMPLE_TAIL_FIELDS that @event has. False if @cursor does not hold them. */
bool sample_decode_tail(struct sample *sample, const struct event *event, struct cursor *cursor);

/**
 * Decodes any kernel record but a sample, leaving its moment at zero. The name borrows from
 * @record. False if the record is too short for its type.
 */
bool sideband_decode(struct sideband *sideband, const struct recording *recording,
		     struct raw_record record);
