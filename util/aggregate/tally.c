#include "util/aggregate/tally.h"

#include "util/base/meters.h"

enum {
	// Of the cache of frames. Clearing a large one costs a short recording more than it saves.
	SMALL_CACHE_BITS = 13,
	LARGE_CACHE_BITS = 16,
	LONG_RECORDING_CHUNKS = 64,
	FORESEEN_CALLS = 16,  // the outer ones are mostly those of the sample before
};

void tally_init(struct tally *tally, const struct replay *replay, const struct request *request,
		uint64_t seed)
{
	*tally = (struct tally){ .replay = replay, .request = request, .labels_are_of_task = true };
	tally->labelled_task.since.position = UINT64_MAX;  // as no task has
	tally->has_only_leaves = !request->stacks && !request->by_branch;
	profile_init(&tally->profile);
	tally->cache_bits = replay->recording->chunks.count < LONG_RECORDING_CHUNKS
				    ? SMALL_CACHE_BITS
				    : LARGE_CACHE_BITS;
	locator_init(&tally->locator, replay);
	vector_each(name, &request->labels) {
		const struct label_source *source = label_source_find(*name);

		if (!source)
			continue;
		vector_push(&tally->sources, source);
		profile_add_label(&tally->profile, source->label);
		tally->labels_are_of_task &= source->is_of_task;
		tally->has_only_leaves &= source->label.type != LABEL_FRAME;
	}
	tally->trace_labels.locator = &tally->locator;
	vector_each(name, &request->labels) {
		if (!trace_labels_add(&tally->trace_labels, *name))
			continue;
		profile_add_label(&tally->profile, (struct label){ *name, LABEL_STRING });
		tally->labels_are_of_task = false;
	}
	vector_resize(&tally->label_values, tally->profile.labels.count);
	timeline_writer_init(&tally->timeline, request->timeline, seed, &tally->profile);
	tally->has_only_leaves &= !tally->timeline.timeline;
	if (!tally->has_only_leaves)
		tally->frame_cache =
			xcalloc((size_t)1 << tally->cache_bits, sizeof(*tally->frame_cache));
}

void tally_fini(struct tally *tally)
{
	profile_fini(&tally->profile);
	leaf_list_fini(&tally->leaves);
	stack_list_fini(&tally->stacks);
	timeline_writer_fini(&tally->timeline);
	vector_fini(&tally->frames);
	stack_walk_fini(&tally->walk);
	meters_count("frames", tally->lookups - tally->misses, tally->misses);
	free(tally->frame_cache);
	vector_fini(&tally->dso_ids);
	vector_fini(&tally->sources);
	trace_labels_fini(&tally->trace_labels);
	vector_fini(&tally->label_values);
}

static dso_id add_new_dso(struct tally *tally, const struct dso *dso)
{
	struct profile_dso copy = { dso->name, dso->path, dso->kind, dso->build_id, .origin = dso };
	dso_id id = profile_add_dso(&tally->profile, copy);

	vector_resize(&tally->dso_ids, max_u64(tally->dso_ids.count, dso->index + 1));
	tally->dso_ids.items[dso->index] = id.n;
	return id;
}

static inline dso_id add_dso(struct tally *tally, const struct dso *dso)
{
	if (!dso)
		return (dso_id){ 0 };
	if (likely(dso->index < tally->dso_ids.count && tally->dso_ids.items[dso->index]))
		return (dso_id){ tally->dso_ids.items[dso->index] };
	return add_new_dso(tally, dso);
}

static inline struct frame frame_of(struct tally *tally, struct call call)
{
	struct place place = call_place(&call, &tally->locator);

	return (struct frame){
		.offset = place.offset,
		.dso = add_dso(tally, place.dso),
		.cpumode = call.cpumode,
		.is_return = call.is_return,
		.is_restored = call.is_restored,
	};
}

frame_id marker_frame(struct profile *profile, const char *name)
{
	function_id function = profile_add_function(profile, (struct function){ .name = name });

	return profile_add_frame(profile, (struct frame){ .function = function,
							  .cpumode = PERF_RECORD_MISC_USER,
							  .is_restored = !strcmp(name, GAP_NAME) });
}

static frame_id add_frame(struct tally *tally, struct call call)
{
	return call_is_gap(call) ? marker_frame(&tally->profile, GAP_NAME)
				 : profile_add_frame(&tally->profile, frame_of(tally, call));
}

static inline uint64_t context_of(const struct tally *tally, struct call call)
{
	space_id space = call.cpumode == PERF_RECORD_MISC_USER ? tally->locator.user_space
							       : tally->locator.kernel_space;

	return (uint64_t)space.n << 5 | call.is_restored << 4 | call.cpumode << 1 | call.is_return;
}

static inline struct cached_frame *slot_of(const struct tally *tally, struct call call)
{
	uint64_t key = call.address ^ context_of(tally, call) << 40;

	return &tally->frame_cache[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - tally->cache_bits)];
}

static inline bool is_cached(const struct tally *tally, struct call call)
{
	const struct cached_frame *slot = slot_of(tally, call);

	return slot->address == call.address && slot->context == context_of(tally, call) &&
	       slot->frame.n;
}

static inline frame_id add_cached_frame(struct tally *tally, struct call call)
{
	uint64_t context = context_of(tally, call);
	struct cached_frame *slot = slot_of(tally, call);

	tally->lookups++;
	if (is_cached(tally, call))
		return slot->frame;

	frame_id frame = add_frame(tally, call);

	tally->misses++;
	if (context <= UINT32_MAX)
		*slot = (struct cached_frame){ call.address, (uint32_t)context, frame };
	return frame;
}

void tally_foresee(const struct tally *tally, struct words chain)
{
	struct call call = { 0 };

	for (size_t i = 0; i < min_u64(chain.count, FORESEEN_CALLS); i++) {
		call.address = words_at(chain, i);
		if (call.address >= PERF_CONTEXT_MAX) {
			call = (struct call){ .cpumode = call.address == PERF_CONTEXT_KERNEL
								 ? PERF_RECORD_MISC_KERNEL
								 : PERF_RECORD_MISC_USER };
			continue;
		}
		__builtin_prefetch(slot_of(tally, call));
		call.is_return = true;
	}
}

/** An unwound stack cannot be foreseen, but its own frames can wait for memory side by side. */
static void fetch_frames(struct tally *tally, const struct call *calls, size_t count)
{
	const struct frame_table *frames = &tally->profile.frames;
	uint64_t hashes[FORESEEN_CALLS];
	size_t missed = 0;

	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(slot_of(tally, calls[i]));
	for (size_t i = count; i-- > 0 && missed < FORESEEN_CALLS;) {
		if (is_cached(tally, calls[i]))
			continue;

		struct frame frame = frame_of(tally, calls[i]);

		hashes[missed] = frame_hash(&frame);
		table_prefetch_slot(&frames->index, hashes[missed++]);
	}
	for (size_t i = 0; i < missed; i++)
		table_prefetch_item(&frames->index, hashes[i], frames->items,
				    sizeof(*frames->items));
}

static void walk_stack(struct tally *tally, const struct task *task, const struct sample *sample,
		       struct entry *entry)
{
	stack_walk_run(&tally->walk, &tally->locator, task, sample);
	if (tally->request->with_branches)
		stack_walk_add_branches(&tally->walk, &tally->locator, sample);
	entry->is_partial = tally->walk.end.cause != STACK_WHOLE;

	const struct call *calls = tally->walk.calls.items;
	size_t count = tally->walk.calls.count;

	if (!sample->chain.count)
		fetch_frames(tally, calls, count);
	vector_reserve(&tally->frames, count);
	tally->frames.count = count;
	for (size_t depth = 0; depth < count; depth++)
		tally->frames.items[depth] = add_cached_frame(tally, calls[count - 1 - depth]).n;
}

static uint64_t read_label(struct tally *tally, const struct label_source *source,
			   const struct label_input *input)
{
	const struct event *event =
		&tally->replay->recording->events.items[input->sample->head.event];
	struct label_value value = { 0 };

	if (source->fields && !(event->attr.sample_type & source->fields))
		return LABEL_ABSENT;
	if (source->is_of_branch && !input->branch)
		return LABEL_ABSENT;
	source->read(input, &value);
	if (source->label.type == LABEL_STRING)
		return value.text ? interner_add_string(&tally->profile.strings, value.text)
				  : LABEL_ABSENT;
	if (source->label.type == LABEL_FRAME)
		return add_frame(tally, (struct call){ value.number, .cpumode = value.cpumode }).n;
	return value.number;
}

static labels_id read_labels(struct tally *tally, const struct label_input *input, bool same_task)
{
	for (size_t i = 0; i < tally->sources.count; i++)
		if (!same_task || !tally->sources.items[i]->is_of_task)
			tally->label_values.items[i] =
				read_label(tally, tally->sources.items[i], input);
	for (size_t i = 0; i < tally->trace_labels.labels.count; i++) {
		const char *text = trace_labels_read(&tally->trace_labels, i, input->sample);

		tally->label_values.items[tally->sources.count + i] =
			text ? interner_add_string(&tally->profile.strings, text) : LABEL_ABSENT;
	}
	tally->labelled_task = *input->task;
	if (!tally->timeline.timeline)	// which makes the set itself
		tally->last_labels =
			profile_add_label_set(&tally->profile, tally->label_values.items);
	return tally->last_labels;
}

static inline labels_id add_labels(struct tally *tally, const struct label_input *input)
{
	const struct task *task = input->task, *last = &tally->labelled_task;
	bool same_task = task->tid == last->tid && task->pid == last->pid &&
			 task->since.time_ns == last->since.time_ns &&
			 task->since.position == last->since.position;

	return same_task && tally->labels_are_of_task ? tally->last_labels
						      : read_labels(tally, input, same_task);
}

/** The same for all workers, whose ids differ. */
static uint64_t hash_frame(const struct profile *profile, uint64_t hash, uint32_t id)
{
	const struct frame *frame = &profile->frames.items[id];
	const struct dso *dso = frame_dso(profile, frame)->origin;
	uint64_t space = dso		     ? dso->index + 1
			 : frame->function.n ? hash_string(frame_function(profile, frame)->name)
					     : 0;

	return hash_pair(hash_pair(hash, frame->offset), space << 5 | frame->is_restored << 4 |
								 frame->cpumode << 1 |
								 frame->is_return);
}

/** Lists @entry with the stack and the labels that were read last. */
static inline void add_entry(struct tally *tally, struct entry entry)
{
	if (tally->timeline.timeline) {
		uint64_t code = hash_frame(&tally->profile, 0, entry.leaf.n);

		vector_each(frame, &tally->frames)
			code = hash_frame(&tally->profile, code, *frame);
		timeline_add(&tally->timeline, &tally->profile, code, tally->label_values.items,
			     &entry);
	}
	stack_list_add(&tally->stacks, entry, &tally->frames);
}

/** By weight, a branch stands for the block of code that it ends, and weighs its cycles. */
static void add_branches(struct tally *tally, struct label_input input)
{
	bool by_block = tally->request->by_weight;

	for (size_t i = 0; i < sample_branch_count(input.sample); i++) {
		struct branch branch = sample_branch(input.sample, i);
		uint64_t address = by_block ? branch.from : branch.to;
		struct call leaf = { address,
				     .cpumode = label_cpumode_of(input.locator, address, 0) };
		struct entry entry = { .event = input.sample->head.event,
				       .weight = { 1, by_block ? branch.cycles : 1 } };

		if (!entry.weight.period)
			continue;
		input.branch = &branch;
		input.branch_position = i;
		entry.leaf = add_frame(tally, leaf);
		entry.labels = add_labels(tally, &input);
		add_entry(tally, entry);
	}
}

static void add_leaf(struct tally *tally, struct call leaf, uint64_t period,
		     const struct label_input *input)
{
	labels_id labels = add_labels(tally, input);
	struct place place = call_place(&leaf, &tally->locator);
	struct leaf_kind kind = { add_dso(tally, place.dso), labels, input->sample->head.event,
				  leaf.cpumode };

	leaf_list_add(&tally->leaves, kind, place.offset, period);
}

void tally_add(struct tally *tally, const struct sample *sample)
{
	const struct request *request = tally->request;
	const struct task *task = locator_enter(&tally->locator, &sample->head);
	struct label_input input = { sample, NULL, task, request, .locator = &tally->locator };
	struct entry entry = { .event = sample->head.event, .weight = { 1, sample->period } };
	struct call leaf = { request->ignores_code ? 0 : sample->ip,
			     .cpumode = record_cpumode(&sample->head) };

	if (request->by_branch) {
		add_branches(tally, input);
		return;
	}
	if (request->by_weight)
		entry.weight.period = sample->weight ?: 1;
	if (tally->has_only_leaves) {
		add_leaf(tally, leaf, entry.weight.period, &input);
		return;
	}
	entry.leaf = add_cached_frame(tally, leaf);
	entry.labels = add_labels(tally, &input);
	if (request->stacks)
		walk_stack(tally, task, sample, &entry);
	add_entry(tally, entry);
}

struct entry tally_entry(struct tally *tally, const struct sample *sample, bool with_leaf,
			 bool with_stack)
{
	const struct task *task = locator_enter(&tally->locator, &sample->head);
	struct label_input input = { sample, NULL, task, tally->request,
				     .locator = &tally->locator };
	struct entry entry = { .event = sample->head.event, .labels = add_labels(tally, &input) };

	if (with_leaf)
		entry.leaf = add_cached_frame(
			tally,
			(struct call){ sample->ip, .cpumode = record_cpumode(&sample->head) });
	if (!with_stack)
		return entry;
	walk_stack(tally, task, sample, &entry);
	vector_each(frame, &tally->frames)
		entry.stack = profile_add_call(&tally->profile, entry.stack, (frame_id){ *frame });
	return entry;
}
