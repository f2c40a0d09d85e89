#include "util/query/repeats.h"

static const struct run_part *earlier_of(const struct repeats *repeats, uint64_t id)
{
	return run_parts_find(&repeats->seen, &(struct run_part){ .id = id });
}

/** Profiles that were stored from different threads add up, so they are judged thread by thread. */
static bool is_judged(const struct repeats *repeats, const struct run_part *part)
{
	const struct run_part *whole = earlier_of(repeats, part->parent ?: part->id);
	bool by_thread = !part->lacks_threads && !(whole && whole->lacks_threads);

	return by_thread == (part->parent != 0);
}

static bool are_alike(const struct run_part *a, const struct run_part *b)
{
	return a->weight.samples == b->weight.samples && a->weight.period == b->weight.period &&
	       a->checksum == b->checksum;
}

static void remember(struct repeats *repeats, const struct source *source)
{
	const struct u64_map *skipped = &source->survey.skipped;

	vector_each(part, &source->survey.parts) {
		if (u64_map_get(skipped, part->id, 0) || u64_map_get(skipped, part->parent, 0))
			continue;

		struct run_part *known = run_parts_upsert(
			&repeats->seen,
			&(struct run_part){ .id = part->id, .input = source->name });

		weight_add(&known->weight, part->weight);
		known->checksum = part->checksum;
		known->lacks_threads = part->lacks_threads;
	}
}

struct error *repeats_remove(struct repeats *repeats, struct source *source,
			     const struct request *request, bool *is_all)
{
	const char *repeated = NULL;
	bool has_new = false;

	if (repeats->side != source->input.side)
		run_parts_fini(&repeats->seen);
	repeats->side = source->input.side;
	vector_each(part, &source->survey.parts) {
		const struct run_part *earlier = earlier_of(repeats, part->id);

		if (!is_judged(repeats, part))
			continue;
		has_new |= !earlier;
		if (!earlier)
			continue;
		if (!are_alike(earlier, part))
			return error_new(
				"%s and %s hold different parts of one recording, which may overlap; give one of them, or export both parts at once",
				earlier->input, source->name);
		*u64_map_at(&source->survey.skipped, part->id) = true;
		repeated = repeated ?: earlier->input;
	}
	if (repeated && !repeats->count++) {
		repeats->repeating = source->name;
		repeats->repeated = repeated;
	}
	*is_all = repeated && !has_new;

	struct error *error = repeated && has_new ? source->kind->skip(source, request) : NULL;

	if (has_new)
		remember(repeats, source);
	return error;
}

void repeats_warn(const struct repeats *repeats, struct diagnostics *diagnostics)
{
	if (repeats->count)
		WARN(diagnostics, "ignored-run/input", 0, .input = repeats->repeating,
		     .subjects = { repeats->repeated },
		     .count = repeats->count > 1 ? repeats->count : 0);
}

void repeats_fini(struct repeats *repeats)
{
	run_parts_fini(&repeats->seen);
}
