#include "util/profile/merge.h"

enum {
	BATCH = 32  // so many searches wait for memory side by side
};

void merge_init(struct merge *merge, struct profile *target, const struct profile *source)
{
	*merge = (struct merge){ .target = target, .source = source, .stepped_frames = 1 };
	// "None" is 0 in both profiles.
	vector_push(&merge->functions, 0);
	vector_push(&merge->frames, 0);
	vector_push(&merge->stacks, 0);
	vector_each(label, &source->labels)
		vector_push(&merge->labels, profile_add_label(target, *label));
}

static struct frame translate_frame(const struct merge *merge, size_t id)
{
	struct frame frame = merge->source->frames.items[id];

	frame.dso.n = merge->dsos.items[frame.dso.n];
	frame.function.n = merge->functions.items[frame.function.n];
	frame.line_count = 0;
	return frame;
}

/** Frames of the source that are being looked for in the target. */
struct frame_batch {
	size_t count;
	uint32_t ids[BATCH];
	struct frame frames[BATCH];
};

/** Takes the next frames from *@next on that have no id in the target, but whose parts have. */
static void fill_batch(const struct merge *merge, size_t *next, struct frame_batch *batch)
{
	for (batch->count = 0; batch->count < BATCH && *next < merge->frames.count; ++*next) {
		const struct frame *frame = &merge->source->frames.items[*next];

		if (merge->frames.items[*next] || frame->dso.n >= merge->dsos.count ||
		    frame->function.n >= merge->functions.count)
			continue;
		batch->ids[batch->count] = *next;
		batch->frames[batch->count++] = translate_frame(merge, *next);
	}
}

static void prefetch_batch(const struct frame_table *frames, const struct frame_batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		table_prefetch_slot(&frames->index, frame_hash(&batch->frames[i]));
	for (size_t i = 0; i < batch->count; i++)
		table_prefetch_item(&frames->index, frame_hash(&batch->frames[i]), frames->items,
				    sizeof(*frames->items));
}

void merge_find_frames(struct merge *merge, pthread_rwlock_t *lock)
{
	const struct frame_table *frames = &merge->target->frames;
	struct frame_batch batch;

	vector_resize(&merge->frames, merge->source->frames.count);
	for (size_t next = merge->stepped_frames; next < merge->frames.count;) {
		fill_batch(merge, &next, &batch);
		pthread_rwlock_rdlock(lock);
		prefetch_batch(frames, &batch);
		for (size_t i = 0; i < batch.count; i++) {
			const struct frame *found = frame_table_find(frames, &batch.frames[i]);

			merge->frames.items[batch.ids[i]] = found ? found - frames->items : 0;
		}
		pthread_rwlock_unlock(lock);
	}
}

static void merge_frames(struct merge *merge)
{
	const struct profile *source = merge->source;
	struct profile *target = merge->target;
	struct frame_batch batch;

	vector_resize(&merge->frames, source->frames.count);
	while (merge->stepped_frames < merge->frames.count) {
		fill_batch(merge, &merge->stepped_frames, &batch);
		prefetch_batch(&target->frames, &batch);
		for (size_t i = 0; i < batch.count; i++) {
			const struct frame *from = &source->frames.items[batch.ids[i]];
			frame_id id = profile_add_frame(target, batch.frames[i]);

			if (from->line_count && !profile_frame(target, id)->line_count)
				profile_set_lines(target, id, frame_line(source, from, 0),
						  from->line_count);
			merge->frames.items[batch.ids[i]] = id.n;
		}
	}
}

static void merge_code(struct merge *merge)
{
	const struct profile *source = merge->source;
	struct profile *target = merge->target;

	for (size_t i = merge->dsos.count; i < source->dsos.count; i++)
		vector_push(&merge->dsos, profile_add_dso(target, source->dsos.items[i]).n);
	for (size_t i = merge->functions.count; i < source->functions.count; i++) {
		struct function function = source->functions.items[i];

		function.dso.n = merge->dsos.items[function.dso.n];
		function.input = target->merge_count;
		vector_push(&merge->functions, profile_add_function(target, function).n);
	}
	merge_frames(merge);
}

static void merge_stacks(struct merge *merge)
{
	for (size_t i = merge->stacks.count; i < merge->source->stacks.count; i++) {
		struct stack_node node = merge->source->stacks.items[i];
		stack_id caller = { merge->stacks.items[node.caller.n] };
		frame_id frame = { merge->frames.items[node.frame.n] };

		vector_push(&merge->stacks, profile_add_call(merge->target, caller, frame).n);
	}
}

static uint64_t merge_label_value(struct merge *merge, labels_id set, size_t position)
{
	enum label_type type = merge->source->labels.items[position].type;
	uint64_t value = profile_label(merge->source, set, (ptrdiff_t)position);

	// Two foreign profiles can give one name to labels of different types.
	if (type != merge->target->labels.items[merge->labels.items[position]].type)
		return LABEL_ABSENT;
	if (value == LABEL_ABSENT || type == LABEL_NUMBER)
		return value;
	if (type == LABEL_FRAME)
		return merge->frames.items[value];
	return interner_add_string(&merge->target->strings,
				   interner_get(&merge->source->strings, value));
}

static void merge_label_sets(struct merge *merge)
{
	const struct profile *source = merge->source;
	size_t width = merge->target->labels.count;
	AUTO_FREE uint64_t *values = xcalloc(width, sizeof(*values));

	for (size_t i = 0; i < width; i++)
		values[i] = LABEL_ABSENT;
	for (size_t set = merge->label_sets.count; set < interner_count(&source->label_sets);
	     set++) {
		for (size_t i = 0; i < source->labels.count; i++)
			values[merge->labels.items[i]] =
				merge_label_value(merge, (labels_id){ set }, i);
		vector_push(&merge->label_sets, profile_add_label_set(merge->target, values).n);
	}
}

void merge_step(struct merge *merge)
{
	merge_code(merge);
	merge_stacks(merge);
	merge_label_sets(merge);
	for (size_t i = merge->entries.count; i < merge->source->entries.count; i++) {
		struct entry entry = merge->source->entries.items[i];

		assert(entry.event < merge->events.count);
		merge_translate_entry(merge, &entry);
		entry.weight = (struct weight){ 0 };
		vector_push(&merge->entries, profile_add_entry(merge->target, entry));
	}
}

void merge_finish(struct merge *merge)
{
	merge_step(merge);
	for (size_t i = 0; i < merge->entries.count; i++)
		weight_add(&merge->target->entries.items[merge->entries.items[i]].weight,
			   merge->source->entries.items[i].weight);
	merge->target->merge_count++;
	vector_fini(&merge->events);
	vector_fini(&merge->labels);
	vector_fini(&merge->dsos);
	vector_fini(&merge->functions);
	vector_fini(&merge->frames);
	vector_fini(&merge->stacks);
	vector_fini(&merge->label_sets);
	vector_fini(&merge->entries);
}

/** A name can occur twice in a recording, so each event of the target is matched at most once. */
static void match_events(struct merge *merge)
{
	struct profile *target = merge->target;
	AUTO_FREE bool *taken =
		xcalloc(target->events.count + merge->source->events.count, sizeof(*taken));

	vector_each(event, &merge->source->events) {
		uint32_t match = 0;

		while (match < target->events.count &&
		       (taken[match] || strcmp(target->events.items[match].name, event->name) != 0))
			match++;
		taken[match] = true;
		vector_push(&merge->events, match);
		if (match < target->events.count) {
			target->events.items[match].lost_samples += event->lost_samples;
			target->events.items[match].has_stacks |= event->has_stacks;
			continue;
		}

		struct profile_event added = *event;
		uint32_t leader = merge->events.items[event->leader];

		// A group's members must follow each other.
		added.leader =
			match && vector_last(&target->events).leader == leader ? leader : match;
		profile_add_event(target, added);
	}
}

void merge_profile(struct profile *target, struct profile *source)
{
	struct merge merge;

	profile_detach(source);
	merge_init(&merge, target, source);
	match_events(&merge);
	target->lost_records += profile_lost(source);
	target->start_ns = min_u64(target->start_ns - 1, source->start_ns - 1) + 1;  // 0 is none
	target->duration_ns += source->duration_ns;
	target->is_incomplete |= source->is_incomplete;
	target->has_raw_stacks |= source->has_raw_stacks;
	target->counts_branches |= source->counts_branches;
	merge_finish(&merge);
}
