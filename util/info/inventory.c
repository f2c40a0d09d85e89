#include "util/info/inventory.h"

/** What the frames of one DSO turned out to have. */
struct findings {
	uint64_t samples, unnamed;
	bool has_lines;
};

static void find_unwind_tables(struct inventory_dso *item)
{
	static const char *const sections[] = { ".eh_frame", ".ARM.exidx", ".debug_frame",
						".zdebug_frame" };
	const struct elf_file *files[] = { item->image->files.runtime, item->image->files.debug };

	for (size_t file = 0; file < ARRAY_LEN(files); file++) {
		for (size_t i = 0; files[file] && i < ARRAY_LEN(sections); i++) {
			if (!elf_file_section(files[file], sections[i]))
				continue;
			item->unwind_path = files[file]->path;
			item->unwind_section = sections[i];
			return;
		}
	}
}

static struct inventory_dso describe(const struct dso *dso, const struct image *image,
				     struct findings findings)
{
	struct diagnosis diagnosis = fault_diagnose(image);
	enum dso_kind kind = dso->kind;
	struct inventory_dso item = { .dso = dso,
				      .image = image,
				      .samples = findings.samples,
				      .unnamed = findings.unnamed,
				      .symbols_path = image->symbols_path };

	// Jitdumps and Go's tables give lines without DWARF.
	if (image->files.debug)
		item.lines_path = image->files.debug->path;
	else if (findings.has_lines)
		item.lines_path = image->symbols_path;
	find_unwind_tables(&item);
	if (diagnosis.fault && (findings.unnamed || diagnosis.spoils_stacks)) {
		item.fault = diagnosis.fault;
		item.fault_detail = diagnosis.detail;
	} else if (!item.lines_path &&
		   (kind == DSO_FILE || kind == DSO_KERNEL || kind == DSO_MODULE)) {
		item.fault = FAULT_NO_LINES;
	}
	return item;
}

static int compare_dsos(const void *left, const void *right, UNUSED void *context)
{
	const struct inventory_dso *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: COMPARE(a->dso->index, b->dso->index);
}

void inventory_init(struct inventory *inventory, const struct replay *replay,
		    const struct profile *profile)
{
	const struct recording *recording = replay->recording;
	AUTO_FREE struct findings *findings = xcalloc(profile->dsos.count, sizeof(*findings));

	*inventory = (struct inventory){ .recording = recording };
	if (recording->last_sample_ns > recording->first_sample_ns)
		inventory->duration_ns = recording->last_sample_ns - recording->first_sample_ns;
	vector_each(event, &recording->events)
		vector_push(&inventory->events,
			    (struct inventory_event){ .name = event->name,
						      .lost_samples = event->lost_samples,
						      .attr = &event->attr });
	vector_each(entry, &profile->entries) {
		const struct frame *leaf = profile_frame(profile, entry->leaf);

		weight_add(&inventory->events.items[entry->event].weight, entry->weight);
		inventory->samples += entry->weight.samples;
		findings[leaf->dso.n].samples += entry->weight.samples;
		findings[leaf->dso.n].unnamed +=
			frame_is_named(profile, leaf) ? 0 : entry->weight.samples;
	}
	vector_each(frame, &profile->frames)
		findings[frame->dso.n].has_lines |= frame->line_count > 0;
	for (size_t i = 0; i < profile->dsos.count; i++) {
		const struct dso *dso = profile->dsos.items[i].origin;

		if (dso)
			vector_push(&inventory->dsos,
				    describe(dso, replay_image(replay, dso), findings[i]));
		else
			inventory->unmapped_samples += findings[i].samples;
	}
	vector_sort(&inventory->dsos, compare_dsos, NULL);
}

void inventory_fini(struct inventory *inventory)
{
	vector_fini(&inventory->events);
	vector_fini(&inventory->dsos);
}
