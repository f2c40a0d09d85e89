/** The index pass: reads each stream from end to end, and hands its records to the indexer. */
#include <inttypes.h>
#include <stdatomic.h>

#include "util/base/bounds.h"
#include "util/base/cache_line.h"
#include "util/perfdata/damage.h"
#include "util/perfdata/decompressor.h"
#include "util/perfdata/event_names.h"
#include "util/perfdata/indexer.h"
#include "util/records/record_view.h"
#include "util/system/file.h"

enum {
	WINDOW_SIZE = 256 * 1024,  // holds the largest record, and stays in a core's cache
	STRETCH_SIZE = RECORD_VIEW_ALIGNMENT,
};

/** What a worker has fetched. */
struct stretch {
	struct record_view view;
	struct sample_runs runs;
	GAP_BETWEEN_WORKERS;
};

struct walk {
	struct recording *recording;
	struct diagnostics *diagnostics;
	struct indexer indexer;
	struct decompressor decompressor;
	uint8_t *window;
	struct stream *stream;
	struct stream rest;  // of that stream
	struct error *error;

	// For fetching stretches, while another is being taken.
	unsigned jobs;
	struct stretch *stretches;  // for each worker
	uint64_t stated_end;	    // of the stream, whatever damage is found
	_Atomic uint64_t reached;
	atomic_bool has_payloads;  // which are copied or skipped, so fetching is wasted
};

static void end_stream_here(struct walk *walk)
{
	walk->stream->is_cut = true;
	walk->stream->end = walk->rest.offset;
	walk->rest.offset = walk->rest.end;
}

static void give_up_stream(struct walk *walk, const char *what)
{
	damage_note(walk->recording, "%s at byte %" PRIu64 "%s (%" PRIu64 " bytes are skipped)",
		    what, walk->rest.offset, walk->rest.where, walk->rest.end - walk->rest.offset);
	end_stream_here(walk);
}

/** A stream that is known to be cut needs no second cause. */
static void end_within_record(struct walk *walk)
{
	if (walk->stream->is_cut)
		end_stream_here(walk);
	else
		give_up_stream(walk, "a record is cut short");
}

static bool is_compressed(struct raw_record record)
{
	return record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2;
}

static struct error *take_compressed(struct walk *walk, struct raw_record record)
{
	struct cursor payload = raw_record_body(record);

	if (record.type == RECORD_COMPRESSED2)
		payload = cursor_slice(&payload, cursor_u64(&payload));

	struct error *error = decompressor_feed(&walk->decompressor, payload);

	if (payload.overrun || walk->decompressor.damaged)
		give_up_stream(walk, "its compressed data is damaged");
	else
		walk->rest.offset += record.size;
	return error;
}

/** Ends the stream at a record of which the window holds only @size bytes. */
static struct error *take_cut_record(struct walk *walk, size_t size)
{
	end_within_record(walk);
	if (size < RECORD_HEADER_SIZE)
		return NULL;

	struct raw_record record = raw_record_at(walk->window, walk->recording->swap);

	if (record.type == RECORD_ATTR && !walk->recording->record_counts[PERF_RECORD_SAMPLE])
		return error_new("%s is cut short within its events; copy or record it again",
				 walk->recording->path);
	if (!is_compressed(record))
		return NULL;

	// The zstd blocks before the cut still hold whole records.
	struct cursor payload = cursor_over(walk->window + RECORD_HEADER_SIZE,
					    size - RECORD_HEADER_SIZE, record.swap);

	if (record.type == RECORD_COMPRESSED2) {
		uint64_t stated = cursor_u64(&payload);

		payload = cursor_slice(&payload, min_u64(stated, cursor_left(&payload)));
	}
	return decompressor_feed(&walk->decompressor, payload);
}

/** Takes a record that is followed by bytes which its size does not count. */
static struct error *take_with_appendix(struct walk *walk, struct raw_record record)
{
	struct cursor body = raw_record_body(record);
	uint64_t size = record.type == RECORD_AUXTRACE ? cursor_u64(&body) : cursor_u32(&body);
	uint64_t offset = walk->rest.offset + record.size;

	// simpleperf counts its tracing data in the record's size.
	if (record.type == RECORD_TRACING_DATA && size <= cursor_left(&body))
		offset -= cursor_left(&body);
	if (size > walk->rest.end - offset) {
		end_within_record(walk);
		return NULL;
	}
	walk->rest.offset = max_u64(offset + size, walk->rest.offset + record.size);
	if (record.type == RECORD_TRACING_DATA)
		return features_read(walk->recording, FEATURE_TRACING_DATA, offset, size);

	struct aux_data data = { walk->rest.fd, offset, size, .offset = cursor_u64(&body) };

	data.reference = cursor_u64(&body);
	data.buffer = cursor_u32(&body);
	data.tid = (int32_t)cursor_u32(&body);
	data.cpu = (int32_t)cursor_u32(&body);
	vector_push(&walk->recording->aux_data, data);
	walk->recording->aux_bytes += size;
	return NULL;
}

/** Takes what it can of @size bytes of the window, which were read from where the stream stands. */
static struct error *take_window(struct walk *walk, size_t size)
{
	struct stream *rest = &walk->rest;
	const uint64_t start = rest->offset, end = start + size;
	struct error *error = NULL;

	while (!error && rest->offset < end) {
		rest->offset += indexer_take(&walk->indexer, walk->window + (rest->offset - start),
					     end - rest->offset, rest->fd, rest->offset);
		if (end - rest->offset < RECORD_HEADER_SIZE)
			break;

		struct raw_record record =
			raw_record_at(walk->window + (rest->offset - start), walk->recording->swap);

		if (record_is_junk(record)) {
			give_up_stream(walk, "something that is not a record begins");
			break;
		}
		if (record.size > end - rest->offset)
			break;
		walk->recording->record_counts[record.type]++;
		if (record.type != RECORD_TRACING_DATA)
			walk->has_payloads = true;
		if (is_compressed(record))
			error = take_compressed(walk, record);
		else
			error = take_with_appendix(walk, record);
	}
	return error;
}

/** Copies a window out of the file. Payloads and all damage are dealt with this way. */
static struct error *read_window(struct walk *walk)
{
	struct stream *rest = &walk->rest;
	uint64_t start = rest->offset;
	ssize_t size = file_read_at(rest->fd, walk->window, min_u64(WINDOW_SIZE, rest->end - start),
				    start);
	struct error *error = size < 0 ? error_from_errno("cannot read %s", walk->recording->path)
				       : take_window(walk, size);

	return error || rest->offset != start ? error : take_cut_record(walk, size);
}

static uint64_t stretch_start(const struct walk *walk, size_t stretch)
{
	return (walk->stream->offset / STRETCH_SIZE + stretch) * STRETCH_SIZE;
}

/** Waiting for memory is most of the pass, and this does it for many stretches side by side. */
static void fetch_stretch(void *context, unsigned worker, size_t stretch)
{
	struct walk *walk = context;
	struct record_view *view = &walk->stretches[worker].view;
	uint64_t start = stretch_start(walk, stretch), reached = walk->reached;
	uint64_t end = min_u64(start + STRETCH_SIZE, walk->stated_end);

	record_view_fini(view);
	walk->stretches[worker].runs.count = 0;
	if (reached >= end || walk->has_payloads)
		return;
	record_view_move(view, walk->stream->fd, start,
			 min_u64(end + RECORD_MAX_SIZE, walk->stated_end));
	// A stream need not begin at a multiple of a word, but its records keep in step with that.
	start = max_u64(start + walk->stream->offset % sizeof(uint64_t), walk->stream->offset);
	if (view->bytes && start < end)
		sample_runs_foresee(&walk->stretches[worker].runs, record_view_at(view, start),
				    end - start, walk->recording->swap);
}

static void take_viewed(struct walk *walk, const struct record_view *view, uint64_t end)
{
	struct stream *rest = &walk->rest;

	end = min_u64(end, view->end);
	if (rest->offset < end)
		rest->offset += indexer_take(&walk->indexer, record_view_at(view, rest->offset),
					     end - rest->offset, rest->fd, rest->offset);
}

/** Takes the records that begin in a stretch, and perhaps some more. */
static bool take_stretch(void *context, unsigned worker, size_t stretch)
{
	struct walk *walk = context;
	const struct record_view *view = &walk->stretches[worker].view;
	struct stream *rest = &walk->rest;
	uint64_t end = min_u64(stretch_start(walk, stretch + 1), rest->end);

	walk->indexer.foreseen = &walk->stretches[worker].runs;
	take_viewed(walk, view, end);
	// Only the record that lies across the end, since the next stretch has its own runs.
	if (rest->offset < end && rest->offset + RECORD_HEADER_SIZE <= view->end) {
		struct raw_record last =
			raw_record_at(record_view_at(view, rest->offset), walk->recording->swap);

		take_viewed(walk, view, rest->offset + last.size);
	}
	walk->indexer.foreseen = NULL;
	while (!walk->error && rest->offset < end)
		walk->error = read_window(walk);
	diagnostics_advance(walk->diagnostics, rest->offset - walk->reached);
	walk->reached = rest->offset;
	return !walk->error && rest->offset < rest->end;
}

static struct error *walk_stream(struct walk *walk, struct stream *stream)
{
	walk->stream = stream;
	walk->rest = *stream;
	walk->reached = stream->offset;
	walk->stated_end = stream->end;
	if (stream->offset < stream->end)
		parallel_in_order(walk->jobs,
				  (stream->end - stretch_start(walk, 0) - 1) / STRETCH_SIZE + 1,
				  fetch_stretch, take_stretch, walk);
	if (walk->error)
		return walk->error;
	if (!decompressor_end_stream(&walk->decompressor) && !stream->is_cut) {
		damage_note(walk->recording, "the compressed data%s ends within a record",
			    stream->where);
		stream->is_cut = true;
	}
	return NULL;
}

/** Settles the parts of the layouts that depend on names and groups, which can come late. */
static void complete_layouts(struct recording *recording)
{
	struct event *events = recording->events.items;

	vector_each(event, &recording->events)
		if (event->attr.branch_sample_type & BRANCH_SAMPLE_COUNTERS)
			events[event->leader].layout.has_branch_counters = true;
	vector_each(event, &recording->events) {
		event->layout.has_branch_counters =
			events[event->leader].layout.has_branch_counters;
		event->layout.sample_is_in_raw = event->attr.sample_type & PERF_SAMPLE_RAW &&
						 !strcmp(event->name, OFF_CPU_BPF_EVENT);
	}
}

static void walk_fini(struct walk *walk)
{
	indexer_fini(&walk->indexer);
}

struct error *recording_index(struct recording *recording, unsigned jobs,
			      struct diagnostics *diagnostics)
{
	AUTO_FREE uint8_t *window = xmalloc(WINDOW_SIZE);
	AUTO_FREE struct stretch *stretches = xcalloc(jobs, sizeof(*stretches));
	AUTO(walk_fini)
	struct walk walk = {
		.recording = recording,
		.diagnostics = diagnostics,
		.decompressor = { .indexer = &walk.indexer, .may_use_thread = jobs > 1 },
		.window = window,
		.jobs = jobs,
		.stretches = stretches,
	};
	struct error *error = NULL;
	size_t total = 0;

	vector_each(stream, &recording->streams)
		total += stream->end - stream->offset;
	diagnostics_begin_stage(diagnostics, "indexing records", total);
	indexer_init(&walk.indexer, recording);
	for (size_t i = 0; i < jobs && recording->events.count && !recording->swap; i++)
		stretches[i].runs.layout = recording->events.items[0].layout;
	for (size_t i = 0; !error && i < recording->streams.count; i++)
		error = walk_stream(&walk, &recording->streams.items[i]);
	for (size_t i = 0; i < jobs; i++) {
		record_view_fini(&stretches[i].view);
		vector_fini(&stretches[i].runs);
	}
	error = error_first(error, decompressor_finish(&walk.decompressor));
	indexer_finish(&walk.indexer);
	if (error)
		return error;
	if (recording->events.count > MAX_EVENTS)
		return error_new("%s has more than %d events, which is the limit", recording->path,
				 MAX_EVENTS);
	if (recording->event_of_id.count > MAX_EVENT_IDS)
		return error_new("%s has more than %d event ids, which is the limit",
				 recording->path, MAX_EVENT_IDS);
	if (!recording->events.count)
		return error_new(
			"%s describes no events: perf record failed or was cut off as it began; record again",
			recording->path);

	if (recording->features.recorded_symbols.tables.count)
		vector_each(record, &recording->sideband)
			recorded_symbols_place(&recording->features.recorded_symbols, record);
	event_names_complete(recording);
	complete_layouts(recording);
	damage_warn(recording, diagnostics);
	index_warnings_give(&walk.indexer, diagnostics);
	error = walk.indexer.has_late_readings ? counter_order_restore(&walk.indexer) : NULL;
	throttling_warn(&walk.indexer, diagnostics);
	return error;
}
