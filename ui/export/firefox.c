#include "ui/export/exporters.h"

#include "ui/export/firefox_tables.h"
#include "util/base/radix_sort.h"
#include "util/system/parallel.h"

enum {
	PROCESSED_VERSION = 59,
	GECKO_VERSION = 32,
	GAPS_FOR_INTERVAL = 10000
};

struct writer {
	const struct subject *subject;
	struct tracks tracks;
	struct firefox_tables tables;
	struct firefox_stacks *stacks;	// for each worker
	const struct track *load;	// its event measures CPU use; or NULL
};

/** The viewer draws a sample this wide: the median gap between two, or else a millisecond. */
static double interval_ms(const struct tracks *tracks, const struct track *track)
{
	AUTO_VECTOR struct u64_vector gaps = { 0 };
	AUTO(track_reader_fini) struct track_reader samples = track_reader_of(tracks, track);
	uint64_t step = track->sample_count / GAPS_FOR_INTERVAL + 1, i = 0, last_ns = 0;

	for (struct track_sample sample; track_next(&samples, &sample); i++) {
		if (i && (i - 1) % step == 0 && sample.time_ns > last_ns)
			vector_push(&gaps, sample.time_ns - last_ns);
		last_ns = sample.time_ns;
	}
	vector_radix_sort(&gaps);

	uint64_t median_ns = gaps.count ? gaps.items[gaps.count / 2] : 1000000;

	return (double)median_ns / 1e6;
}

/** Without a measure of CPU use, the viewer draws a sleeping thread as a busy one. */
static const struct track *find_load(const struct tracks *tracks, const struct profile *profile)
{
	vector_each(track, &tracks->all) {
		const char *event = track_event_name(track, profile);

		if (track_is_of_clock(track, profile) ||
		    (strstr(event, "cycles") && !strstr(event, "stalled")))
			return track;
	}
	return NULL;
}

static void write_categories(struct json *json)
{
	static const struct {
		const char *name, *colour;
	} categories[] = {
		[ROUTINE_USER] = { "User", "yellow" },
		[ROUTINE_KERNEL] = { "Kernel", "orange" },
		[ROUTINE_JIT] = { "JIT", "green" },
		{ "Other", "grey" },  // the format wants a grey one, as its default
	};

	json_open_list(json, "categories");
	for (size_t i = 0; i < ARRAY_LEN(categories); i++) {
		json_open_object(json);
		JSON_MEMBER(json, "name", string, categories[i].name);
		JSON_MEMBER(json, "color", string, categories[i].colour);
		json_open_list(json, "subcategories");
		json_string(json, "Other");
		json_close_array(json);
		json_close_object(json);
	}
	json_close_array(json);
}

static void write_empty_array(struct json *json, const char *name)
{
	json_open_list(json, name);
	json_close_array(json);
}

static void write_meta(struct writer *writer)
{
	const struct tracks *tracks = &writer->tracks;
	struct json *json = &writer->tables.json;
	bool is_clock = !writer->load || track_is_of_clock(writer->load, &writer->subject->profile);

	json_open_record(json, "meta");
	JSON_MEMBER(json, "preprocessedProfileVersion", unsigned, PROCESSED_VERSION);
	JSON_MEMBER(json, "version", unsigned, GECKO_VERSION);
	JSON_MEMBER(json, "product", string, writer->subject->title);
	JSON_MEMBER(json, "importedFrom", string, "perfsift");
	JSON_MEMBER(json, "interval", real,
		    interval_ms(tracks, &tracks->all.items[tracks->heaviest]));
	JSON_MEMBER(json, "startTime", unsigned, 0);
	JSON_MEMBER(json, "processType", unsigned, 0);
	JSON_MEMBER(json, "stackwalk", unsigned, 1);
	JSON_MEMBER(json, "symbolicated", bool, true);
	JSON_MEMBER(json, "usesOnlyOneStackType", bool, true);
	JSON_MEMBER(json, "sourceCodeIsNotOnSearchfox", bool, true);
	write_empty_array(json, "markerSchema");
	write_categories(json);
	json_open_record(json, "sampleUnits");
	JSON_MEMBER(json, "time", string, "ms");
	JSON_MEMBER(json, "eventDelay", string, "ms");
	JSON_MEMBER(json, "threadCPUDelta", string, is_clock ? "ns" : "variable CPU cycles");
	json_close_object(json);
	json_close_object(json);
}

/** The format knows one event, so each of several gets processes and threads of its own. */
static void write_task(struct writer *writer, const struct track *track, const char *id_key,
		       int32_t id, const char *name_key, const char *name)
{
	AUTO(text_fini) struct text id_text = { 0 }, name_text = { 0 };

	text_printf(&id_text, "%d", id);
	text_add(&name_text, name);
	if (track->event != writer->tracks.all.items[0].event)
		text_printf(&id_text, ".%u", (unsigned)track->event);
	if (writer->tracks.has_several_events)
		text_printf(&name_text, " (%s)",
			    track_event_name(track, &writer->subject->profile));
	JSON_MEMBER(&writer->tables.json, id_key, string, text_string(&id_text));
	JSON_MEMBER(&writer->tables.json, name_key, string, text_string(&name_text));
}

/** The viewer shows only one main thread for a pid, so one whose id was used again is not. */
static bool is_main_thread(const struct tracks *tracks, const struct track *track)
{
	return track->tid == track->pid &&
	       (track == tracks->all.items || track[-1].event != track->event ||
		track[-1].pid != track->pid || track[-1].tid != track->tid);
}

static void build_thread(void *context, unsigned worker, size_t task)
{
	struct writer *writer = context;

	firefox_stacks_build(&writer->stacks[worker], writer->subject, &writer->tracks,
			     &writer->tracks.all.items[task]);
}

static bool write_thread(void *context, unsigned worker, size_t task)
{
	struct writer *writer = context;
	const struct track *track = &writer->tracks.all.items[task];
	struct json *json = &writer->tables.json;

	json_open_object(json);
	write_task(writer, track, "pid", track->pid, "processName", track->process_name);
	write_task(writer, track, "tid", track->tid, "name", track->name);
	JSON_MEMBER(json, "isMainThread", bool, is_main_thread(&writer->tracks, track));
	JSON_MEMBER(json, "processType", string, "default");
	JSON_MEMBER(json, "processStartupTime", unsigned, 0);
	JSON_MEMBER(json, "processShutdownTime", string, NULL);
	JSON_MEMBER(json, "registerTime", unsigned, 0);
	JSON_MEMBER(json, "unregisterTime", string, NULL);
	write_empty_array(json, "pausedRanges");
	firefox_tables_write_thread(&writer->tables, track, &writer->stacks[worker],
				    writer->load && writer->load->event == track->event);
	json_close_object(json);
	return !writer->tables.output->stopped;
}

struct error *firefox_write(const struct subject *subject, struct output *output)
{
	AUTO(text_fini) struct text plain = { 0 };
	AUTO_FREE struct firefox_stacks *stacks = xcalloc(subject->jobs, sizeof(*stacks));
	struct writer writer = { .subject = subject,
				 .tables = { subject, &writer.tracks, .output = output },
				 .stacks = stacks };
	struct json *json = &writer.tables.json;

	tracks_init(&writer.tracks, subject);
	writer.load = find_load(&writer.tracks, &subject->profile);
	writer.tables.gzip = ends_with(output->name, ".gz") ? gzip_stream_new() : NULL;
	json_init(json, writer.tables.gzip ? &plain : &output->text, JSON_COMPACT);
	json_open_object(json);
	write_meta(&writer);
	json_open_list(json, "threads");
	parallel_in_order(subject->jobs, writer.tracks.all.count, build_thread, write_thread,
			  &writer);
	json_close_array(json);
	firefox_tables_write_shared(&writer.tables);
	json_close_object(json);
	json_next_line(json);
	if (writer.tables.gzip)
		gzip_stream_finish(writer.tables.gzip, &plain, &output->text);
	for (unsigned worker = 0; worker < subject->jobs; worker++)
		firefox_stacks_fini(&stacks[worker]);
	firefox_tables_fini(&writer.tables);
	return tracks_finish(&writer.tracks, subject);
}
