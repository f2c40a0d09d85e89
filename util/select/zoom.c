#include "util/select/zoom.h"

bool zoom_equal(const struct zoom *a, const struct zoom *b)
{
	return a->dso == b->dso && a->kernel == b->kernel && a->task_name == b->task_name &&
	       a->task_id == b->task_id && !strcmp(a->task_label ?: "", b->task_label ?: "");
}

bool zoom_has_frame(const struct zoom *zoom, const struct profile *profile, frame_id frame)
{
	const struct frame *place = profile_frame(profile, frame);
	const struct profile_dso *dso = frame_dso(profile, place);

	return (!zoom->kernel || place->cpumode == PERF_RECORD_MISC_KERNEL) &&
	       (!zoom->dso || zoom->dso == dso->name || zoom->dso == dso->path);
}

static bool has_task(const struct zoom *zoom, const struct profile *profile, ptrdiff_t label,
		     labels_id labels)
{
	uint64_t value = profile_label(profile, labels, label);

	if (label < 0 || profile->labels.items[label].type != LABEL_STRING)
		return (int32_t)value == zoom->task_id;
	return value != LABEL_ABSENT && interner_get(&profile->strings, value) == zoom->task_name;
}

void zoom_narrow(const struct zoom *zoom, const struct profile *profile, bool is_relative,
		 struct selection *selection)
{
	ptrdiff_t label = zoom->task_label ? profile_find_label(profile, zoom->task_label) : -1;
	size_t kept = 0;

	vector_each(shown, &selection->shown)
		*shown = (struct weight){ 0 };
	vector_each(entry, &selection->entries) {
		if (!zoom_has_frame(zoom, profile, entry->leaf) ||
		    (zoom->task_label && !has_task(zoom, profile, label, entry->labels)))
			continue;
		weight_add(&selection->shown.items[entry->event], entry->weight);
		selection->entries.items[kept++] = *entry;
	}
	selection->entries.count = kept;
	for (size_t event = 0; is_relative && event < selection->totals.count; event++)
		selection->totals.items[event] = selection->shown.items[event];
}
