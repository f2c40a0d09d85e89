#include "ui/export/exporters.h"

#include "util/pprof/pprof_write.h"
#include "util/system/compress.h"

enum {
	GZIP_LEVEL = 2
};

void pprof_export_request(struct request *request)
{
	for (size_t i = 0; i < ARRAY_LEN(labels_to_store); i++)
		request_label(request, labels_to_store[i]);
	request->lines = request->is_for_storage = true;
	request->time_quantum_ns = 1;
}

/** Events that --event left out. One that merely has no samples stays, as reports show it. */
static bool *find_omitted_events(const struct subject *subject)
{
	bool *omitted = xcalloc(subject->profile.events.count, sizeof(*omitted));

	vector_each(entry, &subject->profile.entries)
		omitted[entry->event] = !subject->selection.totals.items[entry->event].samples;
	return omitted;
}

struct error *pprof_export_write(const struct subject *subject, struct output *output)
{
	const struct sites *sites = &subject->routines.sites;
	AUTO_FREE bool *omits_event = find_omitted_events(subject);
	AUTO_FREE bool *hides_frame = xcalloc(subject->profile.frames.count, sizeof(*hides_frame));
	AUTO(text_fini) struct text bytes = { 0 };
	struct pprof_content content = {
		.profile = &subject->profile,
		.entries = subject->selection.entries.items,
		.entry_count = subject->selection.entries.count,
		.omits_event = omits_event,
		.hides_frame = hides_frame,
		.max_stack = sites->max_stack,
		.diagnostics = subject->diagnostics,
	};

	for (size_t frame = 0; frame < subject->profile.frames.count; frame++) {
		const uint32_t *first = &sites->first_of_frame.items[frame];

		hides_frame[frame] = first[1] == first[0];
		content.inlines |= first[1] > first[0] + 1;
	}

	diagnostics_sort(subject->diagnostics);

	struct error *error = pprof_write(&content, subject->jobs, &bytes);

	if (error)
		return error;
	if (ends_with(output->name, ".pb"))
		output_write(output, bytes.items, bytes.count);
	else
		compress_gzip(bytes.items, bytes.count, GZIP_LEVEL, &output->text);
	return NULL;
}
