#include "util/perfdata/recording.h"

#include <unistd.h>

#include "util/base/bounds.h"
#include "util/perfdata/file_header.h"
#include "util/perfdata/file_kind.h"
#include "util/perfdata/streams.h"

static struct error *read_start(struct recording *recording, struct diagnostics *diagnostics)
{
	enum file_kind kind = FILE_KIND_RECORDING;
	struct error *error = file_kind_of(recording->streams.items[0].fd, recording->path, &kind);

	recording->is_pprof = kind == FILE_KIND_PPROF || kind == FILE_KIND_FOLDED;
	if (error || recording->is_pprof)
		return error;
	if (kind == FILE_KIND_PACKED_RECORDING)
		error = streams_unpack(recording, diagnostics);
	return error ?: file_header_read(recording);
}

struct error *recording_open(const char *path, struct diagnostics *diagnostics,
			     struct recording **result)
{
	struct recording *recording = xcalloc(1, sizeof(*recording));
	bool is_stdin = !strcmp(path, "-");

	recording->path = is_stdin ? "standard input" : arena_strdup(&recording->arena, path);
	recording->decompressed_fd = -1;
	features_init(&recording->features);

	struct error *error = streams_open(recording, is_stdin, diagnostics)
				      ?: read_start(recording, diagnostics);

	if (error) {
		recording_free(recording);
		return error;
	}
	*result = recording;
	return NULL;
}

void recording_free(struct recording *recording)
{
	if (!recording)
		return;
	streams_close(recording);
	if (recording->decompressed_fd >= 0)
		close(recording->decompressed_fd);
	vector_each(event, &recording->events)
		vector_fini(&event->ids);
	vector_fini(&recording->flaws);
	vector_fini(&recording->events);
	u64_map_fini(&recording->event_of_id);
	features_fini(&recording->features);
	vector_fini(&recording->chunks);
	vector_fini(&recording->aux_data);
	vector_fini(&recording->sideband);
	vector_fini(&recording->counter_starts);
	u64_map_fini(&recording->counter_gains);
	deferred_table_fini(&recording->deferred_chains);
	interner_fini(&recording->deferred_words);
	arena_fini(&recording->arena);
	free(recording);
}

void recording_add_event(struct recording *recording, const struct attr *attr, struct cursor ids)
{
	struct event event = {
		.attr = *attr,
		.layout = record_layout_of(attr),
		.leader = (uint32_t)recording->events.count,
		.group_size = 1,
	};

	// One past either limit is kept, for recording_index() to refuse.
	if (recording->events.count > MAX_EVENTS)
		return;
	while (cursor_left(&ids) >= sizeof(uint64_t) &&
	       recording->event_of_id.count <= MAX_EVENT_IDS) {
		vector_push(&event.ids, cursor_u64(&ids));
		*u64_map_at(&recording->event_of_id, vector_last(&event.ids)) =
			recording->events.count;
	}
	vector_push(&recording->events, event);
}

struct event *recording_event_of_id(const struct recording *recording, uint64_t id)
{
	uint64_t position = u64_map_get(&recording->event_of_id, id, UINT64_MAX);

	return position < recording->events.count ? &recording->events.items[position] : NULL;
}
