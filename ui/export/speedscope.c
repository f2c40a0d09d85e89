#include "ui/export/exporters.h"

#include "ui/export/tracks.h"
#include "ui/write/json.h"

struct writer {
	const struct subject *subject;
	struct output *output;
	struct tracks tracks;
	struct spool *weights;	// of all tracks so far
	struct json json;
	struct u32_vector routine_of_frame;  // the file's frames are the routines that it uses
	struct u32_vector frame_of_routine;  // plus 1
};

/** Goes round the JSON writer, as these numbers are nearly all of the file. */
static void write_stack(struct writer *writer, const struct u32_vector *routines)
{
	struct text *text = &writer->output->text;

	json_open_array(&writer->json);
	vector_each(routine, routines) {
		uint32_t *frame = &writer->frame_of_routine.items[*routine];

		if (!*frame) {
			vector_push(&writer->routine_of_frame, *routine);
			*frame = writer->routine_of_frame.count;
		}
		if (routine != routines->items)
			text_add_char(text, ',');
		text_add_decimal(text, *frame - 1, 0, ' ');
	}
	json_close_array(&writer->json);
	output_drain(writer->output);
}

static bool stacks_equal(const struct u32_vector *a, const struct u32_vector *b)
{
	return a->count == b->count &&
	       (!a->count || !memcmp(a->items, b->items, a->count * sizeof(*a->items)));
}

/** A run of samples with one stack looks like one heavier sample, so it is written as that. */
static void write_samples(struct writer *writer, const struct track *track)
{
	AUTO_VECTOR struct u32_vector stack = { 0 }, last = { 0 };
	AUTO(track_reader_fini)
	struct track_reader samples = track_reader_of(&writer->tracks, track);
	AUTO(spool_reader_fini)
	struct spool_reader weights = { writer->weights, .next = spool_count(writer->weights) };
	const struct subject *subject = writer->subject;
	struct json *json = &writer->json;
	uint64_t weight = 0;
	bool has_run = false;

	json_open_list(json, "samples");
	for (struct track_sample sample; track_next(&samples, &sample); has_run = true) {
		stack.count = 0;
		routines_of_entry(&subject->routines,
				  &subject->selection.entries.items[sample.entry], ORDER_CALLER,
				  &stack);
		if (!has_run || !stacks_equal(&stack, &last)) {
			write_stack(writer, &stack);
			spool_add(writer->weights, &weight, has_run);
			weight = last.count = 0;
			vector_extend(&last, stack.items, stack.count);
		}
		weight += sample.period;
	}
	spool_add(writer->weights, &weight, has_run);
	json_close_array(json);
	json_open_list(json, "weights");
	weights.end = spool_count(writer->weights);
	for (const uint64_t *next; (next = spool_next(&weights));) {
		json_unsigned(json, *next);
		output_drain(writer->output);
	}
	json_close_array(json);
}

static void write_track(struct writer *writer, const struct track *track)
{
	const struct profile *profile = &writer->subject->profile;
	AUTO(text_fini) struct text name = { 0 };
	struct json *json = &writer->json;

	text_add(&name, track->name);
	if (track->tid != -1)
		text_printf(&name, " %d/%d", track->pid, track->tid);
	text_printf(&name, " (%s)", track_event_name(track, profile));
	json_open_object(json);
	JSON_MEMBER(json, "type", string, "sampled");
	JSON_MEMBER(json, "name", string, text_string(&name));
	JSON_MEMBER(json, "unit", string,
		    track_is_of_clock(track, profile) ||
				    is_wall_event(track_event_name(track, profile))
			    ? "nanoseconds"
			    : "none");
	JSON_MEMBER(json, "startValue", unsigned, 0);
	JSON_MEMBER(json, "endValue", unsigned, track->period);
	write_samples(writer, track);
	json_close_object(json);
}

static void write_frames(struct writer *writer)
{
	struct json *json = &writer->json;

	json_open_array(json);
	vector_each(position, &writer->routine_of_frame) {
		const struct routine *routine = &writer->subject->routines.all.items[*position];
		AUTO_FREE char *name =
			xasprintf("%s%s", routine->name, routine->is_inlined ? " (inlined)" : "");

		json_open_object(json);
		JSON_MEMBER(json, "name", string, name);
		JSON_MEMBER(json, "file", string, routine->file ?: routine->dso);
		json_close_object(json);
		output_drain(writer->output);
	}
	json_close_array(json);
}

struct error *speedscope_write(const struct subject *subject, struct output *output)
{
	AUTO(spool_release) struct spool *weights = spool_new(sizeof(uint64_t));
	struct writer writer = { .subject = subject, .output = output, .weights = weights };
	struct tracks *tracks = &writer.tracks;
	struct json *json = &writer.json;

	tracks_init(tracks, subject);
	vector_resize(&writer.frame_of_routine, subject->routines.all.count);
	json_init(json, &output->text, JSON_COMPACT);
	json_open_object(json);
	JSON_MEMBER(json, "$schema", string, "https://www.speedscope.app/file-format-schema.json");
	JSON_MEMBER(json, "exporter", string, "perfsift");
	JSON_MEMBER(json, "name", string, subject->title);
	JSON_MEMBER(json, "activeProfileIndex", unsigned, tracks->heaviest);
	json_open_list(json, "profiles");
	for (size_t i = 0; i < tracks->all.count && !output->stopped; i++)
		write_track(&writer, &tracks->all.items[i]);
	json_close_array(json);
	json_open_record(json, "shared");
	json_string(json, "frames");
	write_frames(&writer);
	json_close_object(json);
	json_close_object(json);
	json_next_line(json);
	json_fini(json);
	vector_fini(&writer.routine_of_frame);
	vector_fini(&writer.frame_of_routine);
	return tracks_finish(tracks, subject) ?: spool_check(weights);
}
