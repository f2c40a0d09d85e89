#include "util/perfdata/chunk_reader.h"

#include "util/perfdata/decode.h"
#include "util/system/file.h"

#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

enum {
	TRACED_IDS = 64	 // the kernel gives out ids in a row, so their low bits differ
};

struct chunk_reader {
	union record record;
	const struct event *previous;  // whose sample `record` was last decoded from, if any
	bool previous_is_plain;

	const struct recording *recording;
	uint64_t wanted;
	bool sortable;
	struct id_memo memo;
	struct traced_id {
		uint64_t id;
		const struct event *event;
	} traced_ids[TRACED_IDS];  // of samples that have a payload, and otherwise are plain
	uint64_t malformed;

	const struct chunk *chunk;
	VECTOR(uint8_t) buffer;
	size_t offset;	// of the next record in the buffer

	struct counter_table counters;
	struct readings readings;  // those of the current sample that are not yet handed out
	struct arena joined_chains;

	struct made_reader *made;  // NULL until first needed
	bool is_made;		   // the current chunk
};

struct chunk_reader *chunk_reader_new(const struct recording *recording, uint64_t wanted)
{
	struct chunk_reader *reader = xcalloc(1, sizeof(*reader));

	reader->recording = recording;
	reader->wanted = wanted;
	reader->sortable = recording_is_sortable(recording);
	return reader;
}

static void forget_chunk(struct chunk_reader *reader)
{
	reader->buffer.count = reader->offset = reader->readings.count = 0;
	counter_table_fini(&reader->counters);
	arena_fini(&reader->joined_chains);
	reader->is_made = false;
}

void chunk_reader_free(struct chunk_reader *reader)
{
	if (!reader)
		return;
	forget_chunk(reader);
	vector_fini(&reader->buffer);
	if (reader->made)
		reader->recording->maker->free(reader->made);
	free(reader);
}

struct error *chunk_reader_load(struct chunk_reader *reader, size_t chunk)
{
	const struct recording *recording = reader->recording;
	const struct chunk *next = &recording->chunks.items[chunk];

	forget_chunk(reader);
	if (recording->maker && chunk >= recording->maker->first_chunk) {
		reader->made =
			reader->made
				?: recording->maker->new_reader(recording->maker, reader->wanted);
		reader->is_made = true;
		recording->maker->load(reader->made, chunk);
		return NULL;
	}
	vector_reserve(&reader->buffer, next->size);

	ssize_t got = file_read_at(next->fd, reader->buffer.items, next->size, next->offset);

	if (got < 0)
		return error_from_errno("cannot read %s", recording->path);
	if ((size_t)got < next->size)
		return error_new(
			"%s shrank while it was being read; try again once nothing is writing to it",
			recording->path);
	reader->chunk = next;
	reader->record.head.moment.time_ns = 0;
	reader->buffer.count = next->size;
	for (size_t i = 0; i < next->counter_count; i++)
		counter_table_intern(&reader->counters,
				     &recording->counter_starts.items[next->first_counter + i]);
	return NULL;
}

static inline void set_moment(struct chunk_reader *reader, struct raw_record record)
{
	struct record_head *head = &reader->record.head;
	bool timed = reader->sortable && time_is_set(head->time_ns);

	head->moment.time_ns = timed ? head->time_ns : reader->chunk->untimed_ns;
	head->moment.position =
		reader->chunk->first_position + (record.bytes - reader->buffer.items);
}

static void join_deferred_chain(struct chunk_reader *reader, struct sample *sample)
{
	struct words *chain = &sample->chain;

	if (chain->count < 2 || words_at(*chain, chain->count - 2) != CONTEXT_USER_DEFERRED)
		return;

	struct deferred_chain key = { .cookie = words_at(*chain, chain->count - 1),
				      .tid = sample->head.tid };
	const struct deferred_chain *user =
		deferred_table_find(&reader->recording->deferred_chains, &key);

	chain->count -= 2;
	sample->deferral = user ? DEFERRAL_JOINED : DEFERRAL_MISSING;
	if (!user)
		return;

	uint32_t count = chain->count + 1 + user->chain.count;
	uint64_t *joined = arena_alloc(&reader->joined_chains, count * sizeof(*joined));

	memcpy(joined, chain->bytes, chain->count * sizeof(*joined));
	joined[chain->count] =
		chain->swap ? __builtin_bswap64(PERF_CONTEXT_USER) : PERF_CONTEXT_USER;
	memcpy(joined + chain->count + 1, user->chain.bytes, user->chain.count * sizeof(*joined));
	*chain = (struct words){ (const uint8_t *)joined, count, chain->swap };
}

/** Turns the current sample into one of the next event whose counter moved, if there is any. */
static bool next_reading(struct chunk_reader *reader)
{
	struct sample *sample = &reader->record.sample;

	while (reader->readings.count) {
		struct counter reading = readings_take(&reader->readings);
		struct counter *counter = counter_table_find(&reader->counters, &reading);
		uint64_t gain = counter ? counter_advance(counter, reading.value) : 0;

		if (reader->recording->counter_gains.count)
			gain = u64_map_get(&reader->recording->counter_gains,
					   sample->head.moment.position + reader->readings.count,
					   0);
		if (gain) {
			sample->id = reading.id;
			sample->period = gain;
			sample->head.event = (uint32_t)u64_map_get(&reader->recording->event_of_id,
								   reading.id, 0);
			return true;
		}
	}
	return false;
}

static inline void decode_fixed_fields(struct sample *sample, const struct record_layout *layout,
				       struct raw_record record)
{
	const uint8_t *bytes = record.bytes;

	sample->head.misc = record.misc;
	if (layout->sample.ip)
		sample->ip = load_u64(bytes + layout->sample.ip, record.swap);
	if (layout->sample.tid) {
		sample->head.pid = (int32_t)load_u32(bytes + layout->sample.tid, record.swap);
		sample->head.tid = (int32_t)load_u32(bytes + layout->sample.tid + 4, record.swap);
	}
	if (layout->sample.time)
		sample->head.time_ns = load_u64(bytes + layout->sample.time, record.swap);
	if (layout->sample.addr)
		sample->addr = load_u64(bytes + layout->sample.addr, record.swap);
	if (layout->sample.id)
		sample->id = load_u64(bytes + layout->sample.id, record.swap);
	if (layout->sample.cpu)
		sample->head.cpu = (int32_t)load_u32(bytes + layout->sample.cpu, record.swap);
	if (layout->sample.period)
		sample->period = load_u64(bytes + layout->sample.period, record.swap);
}

static bool decode_varying_fields(struct chunk_reader *reader, const struct event *event,
				  struct raw_record record)
{
	struct cursor rest = raw_record_from(record, event->layout.sample.rest);
	struct sample *sample = &reader->record.sample;
	uint64_t fields = event->attr.sample_type;

	if (fields & PERF_SAMPLE_READ)
		reader->readings = readings_decode(&rest, &event->attr, sample->head.tid);
	if (fields & PERF_SAMPLE_CALLCHAIN) {
		sample->chain = words_take(&rest, cursor_u64(&rest));
		if (attr_has(&event->attr, ATTR_DEFER_CALLCHAIN))
			join_deferred_chain(reader, sample);
	}
	return fields & SAMPLE_TAIL_FIELDS ? sample_decode_tail(sample, event, &rest)
					   : !rest.overrun;
}

/** Blanks the fields that @event lacks, unless the record before has left them so. */
static void begin_sample(struct chunk_reader *reader, const struct event *event)
{
	const struct event *previous = reader->previous;
	struct sample *sample = &reader->record.sample;

	if (!previous || previous->attr.sample_type != event->attr.sample_type ||
	    previous->layout.sample_is_in_raw)
		*sample = (struct sample){
			.head = { .type = PERF_RECORD_SAMPLE, .pid = -1, .tid = -1, .cpu = -1 },
		};
	sample->head.event = (uint32_t)(event - reader->recording->events.items);
	sample->period = event->attr.sample_period;
	sample->id = 0;
	sample->deferral = DEFERRAL_NONE;
	reader->previous = event;
	reader->previous_is_plain =
		!reader->recording->swap && !attr_has(&event->attr, ATTR_DEFER_CALLCHAIN) &&
		!(event->attr.sample_type & (SAMPLE_TAIL_FIELDS | PERF_SAMPLE_READ));
}

static void note_if_traced(struct chunk_reader *reader, const struct event *event)
{
	uint64_t id = reader->record.sample.id;

	if ((event->attr.sample_type & (SAMPLE_TAIL_FIELDS | PERF_SAMPLE_READ)) ==
		    PERF_SAMPLE_RAW &&
	    id == reader->memo.id && !reader->recording->swap && !event->layout.sample_is_in_raw &&
	    !attr_has(&event->attr, ATTR_DEFER_CALLCHAIN))
		reader->traced_ids[id % TRACED_IDS] = (struct traced_id){ id, event };
}

static bool read_sample(struct chunk_reader *reader, struct raw_record record)
{
	uint32_t position = sample_find_event(reader->recording, record, &reader->memo);

	if (position == NO_EVENT)  // the index has counted it
		return false;

	const struct event *event = &reader->recording->events.items[position];

	if (record.size >= event->layout.sample.rest) {
		begin_sample(reader, event);
		decode_fixed_fields(&reader->record.sample, &event->layout, record);
		set_moment(reader, record);
		note_if_traced(reader, event);
		if (decode_varying_fields(reader, event, record))
			return !reader->readings.count || next_reading(reader);
	}
	reader->readings.count = 0;
	reader->malformed++;
	return false;
}

static bool read_sideband(struct chunk_reader *reader, struct raw_record record)
{
	reader->previous = NULL;
	reader->previous_is_plain = false;
	if (!sideband_decode(&reader->record.sideband, reader->recording, record)) {
		reader->malformed++;
		return false;
	}
	set_moment(reader, record);
	return true;
}

/** It has no time, so it stays behind the record before it, within the times of its chunk. */
static void read_record_of_perf(struct chunk_reader *reader, struct raw_record record)
{
	const struct chunk *chunk = reader->chunk;
	struct moment moment = { min_u64(max_u64(reader->record.head.moment.time_ns,
						 chunk->first_ns),
					 chunk->last_ns),
				 chunk->first_position + (record.bytes - reader->buffer.items) };

	reader->previous = NULL;
	reader->previous_is_plain = false;
	reader->record.sideband = (struct sideband){
		{ moment, 0, record.type, record.misc, .pid = -1, .tid = -1, .cpu = -1 },
		.pid = -1,
		.tid = -1,
		.name = "",
	};
}

/** Kept out of line, so that the common case need not save the registers that this one uses. */
__attribute__((noinline)) static const union record *read_any_record(struct chunk_reader *reader)
{
	if (reader->readings.count && next_reading(reader))
		return &reader->record;

	while (reader->offset + RECORD_HEADER_SIZE <= reader->buffer.count) {
		struct raw_record record = raw_record_at(reader->buffer.items + reader->offset,
							 reader->recording->swap);

		if (record.size < RECORD_HEADER_SIZE ||
		    record.size > reader->buffer.count - reader->offset) {
			reader->offset = reader->buffer.count;	// the file has changed
			reader->malformed++;
			break;
		}
		reader->offset += record.size;
		if (record.type >= RECORD_FIRST_USER_TYPE && reader->wanted & RECORDS_OF_PERF) {
			read_record_of_perf(reader, record);
			return &reader->record;
		}
		if (record.type >= RECORD_FIRST_USER_TYPE ||
		    !(reader->wanted & RECORD_BIT(record.type)))
			continue;
		if (record.type == PERF_RECORD_SAMPLE ? read_sample(reader, record)
						      : read_sideband(reader, record))
			return &reader->record;
	}
	return NULL;
}

/** The common case: another sound sample with the same id, and nothing beyond a call chain. */
static inline bool read_plain_sample(struct chunk_reader *reader)
{
	size_t left = reader->buffer.count - reader->offset;

	if (!reader->previous_is_plain || left < RECORD_HEADER_SIZE)
		return false;

	const struct event *event = reader->previous;
	struct raw_record record = raw_record_at(reader->buffer.items + reader->offset, false);
	struct sample *sample = &reader->record.sample;

	if (!sample_is_like(record, left, &event->layout, sample->id))
		return false;
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
		struct cursor rest = raw_record_from(record, event->layout.sample.rest);

		sample->chain = words_take(&rest, cursor_u64(&rest));
		if (rest.overrun)
			return false;
	}
	reader->offset += record.size;
	decode_fixed_fields(sample, &event->layout, record);
	set_moment(reader, record);
	return true;
}

/** The next commonest: tracepoints, whose events take turns, but mostly have the same fields. */
static inline bool read_traced_sample(struct chunk_reader *reader)
{
	const struct event *previous = reader->previous;
	size_t left = reader->buffer.count - reader->offset;

	if (!previous || !previous->layout.sample.id || left < previous->layout.sample.rest)
		return false;

	const struct record_layout *layout = &previous->layout;
	struct raw_record record = raw_record_at(reader->buffer.items + reader->offset, false);
	uint64_t id = load_u64(record.bytes + layout->sample.id, false);
	struct traced_id known = reader->traced_ids[id % TRACED_IDS];
	struct sample *sample = &reader->record.sample;

	if (!known.event || known.event->attr.sample_type != previous->attr.sample_type ||
	    layout->sample_is_in_raw || !sample_is_like(record, left, layout, known.id))
		return false;

	struct cursor rest = raw_record_from(record, layout->sample.rest);

	if (previous->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		sample->chain = words_take(&rest, cursor_u64(&rest));
	sample->raw_size = cursor_u32(&rest);
	sample->raw = cursor_take(&rest, sample->raw_size);
	if (rest.overrun)
		return false;
	reader->offset += record.size;
	sample->head.event = (uint32_t)(known.event - reader->recording->events.items);
	sample->period = known.event->attr.sample_period;
	sample->deferral = DEFERRAL_NONE;
	decode_fixed_fields(sample, layout, record);
	set_moment(reader, record);
	return true;
}

/** Out of line for the same reason as read_any_record(). */
__attribute__((noinline)) static const union record *read_other_record(struct chunk_reader *reader)
{
	return read_traced_sample(reader) ? &reader->record : read_any_record(reader);
}

const union record *chunk_reader_next(struct chunk_reader *reader)
{
	if (reader->is_made)
		return reader->recording->maker->next(reader->made);
	return likely(read_plain_sample(reader)) ? &reader->record : read_other_record(reader);
}

struct words chunk_reader_peek_chain(const struct chunk_reader *reader)
{
	const struct event *event = reader->previous;

	if (!event || !(event->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
		return (struct words){ 0 };

	struct cursor rest =
		cursor_over(reader->buffer.items + reader->offset,
			    reader->buffer.count - reader->offset, reader->recording->swap);

	cursor_take(&rest, event->layout.sample.rest);
	return words_take(&rest, cursor_u64(&rest));
}

uint64_t chunk_reader_malformed(const struct chunk_reader *reader)
{
	return reader->malformed + (reader->made ? reader->made->malformed : 0);
}
