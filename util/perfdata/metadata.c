// The records that tell of the recording itself: mostly what a pipe has in place of a header.
#include "util/perfdata/indexer.h"

enum {
	UPDATE_NAME = 2
};

static void take_attr(struct recording *recording, struct cursor *body)
{
	struct cursor start = *body;

	cursor_u32(&start);

	uint32_t size = max_u64(cursor_u32(&start), PERF_ATTR_SIZE_VER0);
	struct attr attr = attr_decode(cursor_slice(body, size));

	if (!body->overrun)
		recording_add_event(recording, &attr, *body);
}

static void take_event_update(struct recording *recording, struct cursor *body)
{
	uint64_t kind = cursor_u64(body);
	struct event *event = recording_event_of_id(recording, cursor_u64(body));

	if (kind != UPDATE_NAME || !event)
		return;

	const char *name = cursor_string(body);

	if (*name)
		event->name = arena_strdup(&recording->arena, name);
}

static void take_time_conversion(struct time_conversion *conversion, struct cursor body)
{
	conversion->shift = cursor_u64(&body);
	conversion->multiplier = cursor_u64(&body);
	conversion->zero_ns = cursor_u64(&body);
	conversion->cycles = cursor_u64(&body);	 // old ones end before this
	conversion->mask = cursor_u64(&body);
	cursor_u8(&body);  // whether zero_ns is valid
	conversion->counter_is_short = cursor_u8(&body);
}

/** Each entry is an id, the number of its ring buffer, a CPU and a thread. */
static void take_id_index(struct features *features, struct cursor body)
{
	for (size_t left = cursor_fit(&body, cursor_u64(&body), 4 * sizeof(uint64_t)); left;
	     left--) {
		cursor_u64(&body);
		features->ring_buffers =
			max_u64(features->ring_buffers, (uint32_t)(cursor_u64(&body) + 1));
		cursor_take(&body, 2 * sizeof(uint64_t));
	}
}

static void take_aux_info(struct recording *recording, struct cursor body)
{
	recording->aux_kind = cursor_u32(&body);
	cursor_u32(&body);
	for (size_t i = 0; i < AUX_INFO_WORDS; i++)
		recording->aux_info[i] = cursor_u64(&body);  // old ones end sooner
}

static void take_feature(struct recording *recording, struct cursor *body)
{
	uint64_t feature = cursor_u64(body);

	if (cursor_left(body))	// an empty one only ends the list
		features_decode(recording, feature, *body);
}

bool metadata_take(struct recording *recording, struct raw_record record)
{
	struct cursor body = raw_record_body(record);

	switch (record.type) {
	case RECORD_ATTR:
		take_attr(recording, &body);
		break;
	case RECORD_BUILD_ID:
		features_decode(recording, FEATURE_BUILD_ID, raw_record_from(record, 0));
		break;
	case RECORD_ID_INDEX:
		take_id_index(&recording->features, body);
		break;
	case RECORD_AUXTRACE_INFO:
		take_aux_info(recording, body);
		break;
	case RECORD_EVENT_UPDATE:
		take_event_update(recording, &body);
		break;
	case RECORD_TIME_CONV:
		take_time_conversion(&recording->features.time_conversion, body);
		break;
	case RECORD_FEATURE:
		take_feature(recording, &body);
		break;
	default:
		break;
	}
	return !body.overrun;
}
