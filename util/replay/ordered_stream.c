#include "util/replay/ordered_stream.h"

#include "util/base/cache_line.h"
#include "util/base/radix_sort.h"
#include "util/system/parallel.h"

enum {
	LEAST_SPAN_BYTES = 512 * 1024,
	MOST_PREFETCHED_BYTES = 512,
	// How far ahead a record is fetched, and then what it points to.
	RECORD_LEAD = 6,
	CONTENTS_LEAD = 3,
};

/** The moments from the end of the span before, up to but not including this end. */
struct span {
	struct moment end;
	size_t first_chunk, chunk_count;  // in the stream's list of chunks
};

struct timed {
	uint64_t time_ns;
	size_t item;
};

struct worker {
	VECTOR(struct chunk_reader *)
	readers;  // one for each chunk, since records borrow from them
	VECTOR(union record) records;
	VECTOR(struct timed) order;
	struct batch batch;
	struct error *error;
	GAP_BETWEEN_WORKERS;
};

struct ordered_stream {
	const struct replay *replay;
	const struct window *window;
	const struct ordered_consumer *consumer;
	VECTOR(struct span) spans;
	struct u32_vector chunks;
	struct worker *workers;
};

static inline void prefetch_bytes(const void *bytes, size_t size)
{
	for (size_t at = 0; at < min_u64(size, MOST_PREFETCHED_BYTES); at += CACHE_LINE_SIZE)
		__builtin_prefetch((const char *)bytes + at);
}

const union record *batch_look_ahead(const struct batch *batch, size_t position)
{
	if (position + RECORD_LEAD < batch->count) {
		const union record *near = batch->items[position + CONTENTS_LEAD];

		prefetch_bytes(batch->items[position + RECORD_LEAD], sizeof(union record));
		if (near->head.type == PERF_RECORD_SAMPLE) {
			prefetch_bytes(near->sample.chain.bytes,
				       near->sample.chain.count * sizeof(uint64_t));
			prefetch_bytes(near->sample.raw, near->sample.raw_size);
		}
	}
	return position + 1 < batch->count ? batch->items[position + 1] : NULL;
}

static struct moment chunk_start(const struct recording *recording, size_t chunk)
{
	return (struct moment){ recording->chunks.items[chunk].first_ns,
				recording->chunks.items[chunk].first_position };
}

static struct moment chunk_end(const struct recording *recording, size_t chunk)
{
	return (struct moment){ recording->chunks.items[chunk].last_ns,
				chunk + 1 < recording->chunks.count
					? recording->chunks.items[chunk + 1].first_position
					: UINT64_MAX };
}

static int compare_numbers(const void *left, const void *right, UNUSED void *context)
{
	return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/** Ends a span at @end with the @open chunks, and keeps those open that reach past it. */
static void cut_span(struct ordered_stream *stream, struct moment end, struct u32_vector *open)
{
	size_t kept = 0;

	vector_sort(open, compare_numbers, NULL);
	vector_push(&stream->spans, (struct span){ end, stream->chunks.count, open->count });
	vector_extend(&stream->chunks, open->items, open->count);
	vector_each(chunk, open)
		if (moment_before(end, chunk_end(stream->replay->recording, *chunk)))
			open->items[kept++] = *chunk;
	open->count = kept;
}

static void plan_spans(struct ordered_stream *stream)
{
	const struct recording *recording = stream->replay->recording;
	const struct chunk *chunks = recording->chunks.items;
	AUTO_VECTOR VECTOR(struct timed) starts = { 0 }, ends = { 0 };
	AUTO_VECTOR struct u32_vector open = { 0 };
	uint64_t ended_bytes = 0, straddling_bytes = 0;

	for (size_t i = 0; i < recording->chunks.count; i++) {
		if (chunks[i].first_ns > chunks[i].last_ns ||
		    !window_touches(stream->window, &chunks[i]))
			continue;
		vector_push(&starts, (struct timed){ chunks[i].first_ns, i });
		vector_push(&ends, (struct timed){ chunks[i].last_ns, i });
	}
	vector_radix_sort(&starts);
	vector_radix_sort(&ends);
	for (size_t started = 0, ended = 0; ended < ends.count; ended++) {
		struct moment end = chunk_end(recording, ends.items[ended].item);

		for (; started < starts.count &&
		       moment_before(chunk_start(recording, starts.items[started].item), end);
		     started++) {
			vector_push(&open, starts.items[started].item);
			straddling_bytes += chunks[starts.items[started].item].size;
		}
		straddling_bytes -= chunks[ends.items[ended].item].size;
		ended_bytes += chunks[ends.items[ended].item].size;
		// A cut is made only when it costs less reading again than has been got through.
		if (ended + 1 == ends.count ||
		    ended_bytes >= max_u64(LEAST_SPAN_BYTES, straddling_bytes)) {
			cut_span(stream, end, &open);
			ended_bytes = 0;
		}
	}
}

static void plan_span_of_each_chunk(struct ordered_stream *stream)
{
	for (size_t i = 0; i < stream->replay->recording->chunks.count; i++) {
		vector_push(&stream->spans, (struct span){ { UINT64_MAX, UINT64_MAX }, i, 1 });
		vector_push(&stream->chunks, i);
	}
}

/** In halves, as compilers copy the whole with `rep movs`, which is slow to start and to wait. */
static void keep_record(struct worker *worker, const union record *record)
{
	const size_t half = sizeof(*record) / 2;

	vector_reserve(&worker->records, worker->records.count + 1);

	char *copy = (char *)&worker->records.items[worker->records.count++];

	memcpy(copy, record, half);
	memcpy(copy + half, (const char *)record + half, sizeof(*record) - half);
}

static struct error *gather(const struct ordered_stream *stream, struct worker *worker,
			    size_t number)
{
	const struct span *span = &stream->spans.items[number];
	struct moment start = number && !stream->consumer->keeps_file_order
				      ? span[-1].end
				      : (struct moment){ 0, 0 };

	for (size_t i = 0; i < span->chunk_count; i++) {
		if (i == worker->readers.count)
			vector_push(&worker->readers, chunk_reader_new(stream->replay->recording,
								       stream->consumer->wanted));

		struct chunk_reader *reader = worker->readers.items[i];
		struct error *error =
			chunk_reader_load(reader, stream->chunks.items[span->first_chunk + i]);

		if (error)
			return error;
		for (const union record *record; (record = chunk_reader_next(reader));) {
			struct moment moment = record->head.moment;

			if (moment_before(moment, start) || !moment_before(moment, span->end) ||
			    !window_holds(stream->window, &record->head))
				continue;
			vector_push(&worker->order,
				    (struct timed){ moment.time_ns, worker->records.count });
			keep_record(worker, record);
		}
	}
	return NULL;
}

static void prepare_span(void *context, unsigned worker_number, size_t span)
{
	const struct ordered_stream *stream = context;
	struct worker *worker = &stream->workers[worker_number];

	worker->records.count = worker->order.count = worker->batch.count = 0;
	worker->error = worker->error ?: gather(stream, worker, span);
	if (worker->error)
		return;
	// The chunks were read in file order and the sort is stable, which settles equal times.
	if (!stream->consumer->keeps_file_order)
		vector_radix_sort(&worker->order);
	vector_each(timed, &worker->order)
		vector_push(&worker->batch, &worker->records.items[timed->item]);
	if (stream->consumer->prepare)
		stream->consumer->prepare(stream->consumer->context, worker_number, &worker->batch);
}

static bool finish_span(void *context, unsigned worker_number, UNUSED size_t span)
{
	const struct ordered_stream *stream = context;
	struct worker *worker = &stream->workers[worker_number];

	diagnostics_advance(stream->replay->diagnostics, 1);
	return !worker->error &&
	       stream->consumer->finish(stream->consumer->context, worker_number, &worker->batch);
}

struct error *ordered_stream_run(const struct replay *replay, const struct window *window,
				 const struct ordered_consumer *consumer)
{
	AUTO_FREE struct worker *workers = xcalloc(replay->jobs, sizeof(*workers));
	struct ordered_stream stream = { replay, window, consumer, .workers = workers };
	struct error *error = NULL;

	(consumer->keeps_file_order ? plan_span_of_each_chunk : plan_spans)(&stream);
	diagnostics_begin_stage(replay->diagnostics, "reading samples", stream.spans.count);
	parallel_in_order(replay->jobs, stream.spans.count, prepare_span, finish_span, &stream);
	for (struct worker *worker = workers; worker < workers + replay->jobs; worker++) {
		error = error_first(error, worker->error);
		vector_each(reader, &worker->readers) {
			if (chunk_reader_malformed(*reader))
				WARN(replay->diagnostics, "damaged-samples/stream", 1,
				     .input = replay->recording->path);
			chunk_reader_free(*reader);
		}
		vector_fini(&worker->readers);
		vector_fini(&worker->records);
		vector_fini(&worker->order);
		vector_fini(&worker->batch);
	}
	vector_fini(&stream.spans);
	vector_fini(&stream.chunks);
	return error;
}
