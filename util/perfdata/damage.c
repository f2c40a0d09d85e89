#include "util/perfdata/damage.h"

#include <inttypes.h>

#include "util/base/text.h"

enum {
	LISTED = 3  // causes or files; any more are only counted
};

void damage_note(struct recording *recording, const char *format, ...)
{
	AUTO(text_fini) struct text cause = { 0 };
	va_list args;

	va_start(args, format);
	text_vprintf(&cause, format, args);
	va_end(args);
	vector_push(&recording->flaws, arena_strdup(&recording->arena, text_string(&cause)));
	recording->incomplete = true;
}

/** "a", "a and b", "a, b and c". */
static void add_list(struct text *text, const struct string_vector *items, size_t most)
{
	for (size_t i = 0; i < items->count && i <= most; i++) {
		if (i)
			text_add(text, i == items->count - 1 || i == most ? " and " : ", ");
		if (i < most)
			text_add(text, items->items[i]);
		else
			text_printf(text, "%zu more", items->count - most);
	}
}

static bool is_lost(const struct recording *recording, enum feature feature)
{
	return bits_at(recording->lost_features, feature, 1) ||
	       recording->features.states[feature] == FEATURE_IS_DAMAGED;
}

/** perf record --threads makes one file for each ring buffer, numbered from 0. */
static void find_missing_parts(struct recording *recording, struct string_vector *losses)
{
	const struct features *features = &recording->features;
	AUTO_VECTOR struct string_vector missing = { 0 };
	AUTO(text_fini) struct text names = { 0 };
	uint64_t next = 0;

	if (!features_has(features, FEATURE_DIR_FORMAT) && !is_lost(recording, FEATURE_DIR_FORMAT))
		return;
	if (recording->streams.count == 1) {
		damage_note(
			recording,
			"its samples are in files data.N (give -i the directory that perf record --threads made)");
		vector_push(losses, "all of those files");
		return;
	}
	for (size_t i = 1; i <= recording->streams.count; i++) {
		uint64_t part = i < recording->streams.count ? recording->streams.items[i].part
							     : features->ring_buffers;

		if (part > next)
			vector_push(&missing,
				    part == next + 1
					    ? arena_printf(&recording->arena, "data.%" PRIu64, next)
					    : arena_printf(&recording->arena,
							   "data.%" PRIu64 " to data.%" PRIu64,
							   next, part - 1));
		next = part + 1;
	}
	if (!missing.count)
		return;
	add_list(&names, &missing, LISTED);
	damage_note(recording, "it lacks %s", text_string(&names));
	vector_push(losses, "the records of one CPU for each missing file");
}

static void list_lost_records(struct recording *recording, struct string_vector *losses)
{
	AUTO_VECTOR struct string_vector places = { 0 };
	AUTO(text_fini) struct text loss = { 0 };

	vector_each(stream, &recording->streams)
		if (stream->is_cut)
			vector_push(&places, arena_printf(&recording->arena, "byte %" PRIu64 "%s",
							  stream->end, stream->where));
	if (!places.count)
		return;
	text_add(&loss, "any samples after ");
	add_list(&loss, &places, LISTED);
	if (recording->last_sample_ns && recording->streams.count == 1)
		text_printf(&loss, " (the last one kept is at %" PRIu64 ".%06" PRIu64 " s)",
			    recording->last_sample_ns / NS_PER_SECOND,
			    recording->last_sample_ns % NS_PER_SECOND / 1000);
	vector_push(losses, arena_strdup(&recording->arena, text_string(&loss)));
}

static void list_lost_features(const struct recording *recording, struct string_vector *losses)
{
	size_t before = losses->count;
	bool has_tracepoints = false;

	vector_each(event, &recording->events)
		has_tracepoints |= event->attr.type == PERF_TYPE_TRACEPOINT;
	if (is_lost(recording, FEATURE_BUILD_ID))
		vector_push(losses, "build-ids");
	if (is_lost(recording, FEATURE_EVENT_DESC))
		vector_push(losses, "event names");
	if (is_lost(recording, FEATURE_TRACING_DATA) && has_tracepoints)
		vector_push(losses, "tracepoint formats");
	if (recording->lost_features && losses->count == before)
		vector_push(losses, "details of the header");
}

void damage_warn(struct recording *recording, struct diagnostics *diagnostics)
{
	AUTO_VECTOR struct string_vector losses = { 0 };
	AUTO(text_fini) struct text message = { 0 };

	list_lost_records(recording, &losses);
	find_missing_parts(recording, &losses);

	bool has_all_records = !losses.count;

	list_lost_features(recording, &losses);
	if (losses.count && !recording->incomplete)
		damage_note(recording, "a section of its header is damaged");
	if (!recording->incomplete)
		return;
	add_list(&message, &recording->flaws, LISTED);
	if (losses.count)
		text_add(&message, has_all_records ? "; no sample is lost, only " : "; lost: ");
	add_list(&message, &losses, SIZE_MAX);
	WARN(diagnostics, "incomplete", 1, .input = recording->path,
	     .detail = text_string(&message));
}
