#include "util/profile/leaf_list.h"

#include "util/system/parallel.h"

enum {
	ENTRIES_PER_TASK = 1 << 14
};

void leaf_list_merge(struct leaf_list *list, const struct merge *merge, struct leaf_kinds *kinds)
{
	for (size_t i = list->merged_kinds.count; i < list->kinds.count; i++) {
		struct leaf_kind kind = list->kinds.items[i];

		kind.dso.n = merge->dsos.items[kind.dso.n];
		kind.labels.n = merge->label_sets.items[kind.labels.n];
		kind.event = merge->events.items[kind.event];
		vector_push(&list->merged_kinds, leaf_kinds_intern(kinds, &kind));
	}
}

void leaf_list_sum(struct leaf_list *list, struct shard_feed *feed, uint64_t position)
{
	vector_each(leaf, &list->leaves)
		shard_feed_add(feed, (struct sum){ leaf->offset,
						   list->merged_kinds.items[leaf->kind],
						   position++,
						   { leaf->samples, leaf->period } });
	list->leaves.count = 0;
}

void leaf_list_fini(struct leaf_list *list)
{
	vector_fini(&list->leaves);
	leaf_kinds_fini(&list->kinds);
	vector_fini(&list->merged_kinds);
}

/** A frame is numbered by the first entry that has it, which is called its owner. */
struct gathering {
	struct shards *shards;
	const struct leaf_kinds *kinds;
	struct profile *target;
	struct u64_map kinds_of_code;  // how many there are, by code_of()
	struct ranks entries, owners;
	uint64_t *offsets;  // of the entries
};

static uint64_t code_of(const struct leaf_kind *kind)
{
	return (uint64_t)kind->dso.n << 32 | kind->cpumode;
}

/** Until the frames are made, an entry's leaf is the frame's owner, and its stack is its kind. */
static void place_entries(void *context, UNUSED unsigned worker, size_t shard)
{
	struct gathering *job = context;
	struct sum_table *sums = &job->shards->items[shard].sums;
	AUTO(sum_table_fini) struct sum_table shared_frames = { 0 };
	AUTO_FREE uint32_t *frame_of_sum = xcalloc(sums->count, sizeof(*frame_of_sum));	 // plus 1

	for (size_t i = 0; i < sums->count; i++) {
		const struct sum *sum = &sums->items[i];
		struct sum frame = { sum->key, code_of(&job->kinds->items[sum->subkey]),
				     .position = sum->position };

		if (u64_map_get(&job->kinds_of_code, frame.subkey, 0) == 1)
			continue;

		struct sum *known = sum_table_upsert(&shared_frames, &frame);

		known->position = min_u64(known->position, sum->position);
		frame_of_sum[i] = known - shared_frames.items + 1;
	}
	for (size_t i = 0; i < sums->count; i++) {
		const struct sum *sum = &sums->items[i];
		const struct leaf_kind *kind = &job->kinds->items[sum->subkey];
		uint32_t number = ranks_below(&job->entries, sum->position), owner = number;

		if (frame_of_sum[i])
			owner = ranks_below(&job->entries,
					    shared_frames.items[frame_of_sum[i] - 1].position);
		if (owner == number)
			ranks_add(&job->owners, number);
		job->target->entries.items[number] = (struct entry){
			kind->event, .leaf = { owner }, { sum->subkey }, kind->labels, sum->weight
		};
		job->offsets[number] = sum->key;
	}
	sum_table_fini(sums);
}

static void make_frames(void *context, UNUSED unsigned worker, size_t task)
{
	const struct gathering *job = context;
	struct profile *target = job->target;
	size_t end = min_u64((task + 1) * ENTRIES_PER_TASK, target->entries.count);

	for (size_t i = task * ENTRIES_PER_TASK; i < end; i++) {
		struct entry *entry = &target->entries.items[i];
		const struct leaf_kind *kind = &job->kinds->items[entry->stack.n];
		frame_id frame = { 1 + ranks_below(&job->owners, entry->leaf.n) };

		if (entry->leaf.n == i)
			target->frames.items[frame.n] = (struct frame){ job->offsets[i], kind->dso,
									.cpumode = kind->cpumode };
		entry->leaf = frame;
		entry->stack.n = 0;
	}
}

void leaf_sums_gather(struct shards *shards, const struct leaf_kinds *kinds, struct profile *target)
{
	struct gathering job = { shards, kinds, .target = target };
	size_t count = shards_rank(shards, &job.entries);

	assert(!target->entries.count && target->frames.count == 1);
	vector_each(kind, kinds)
		++*u64_map_at(&job.kinds_of_code, code_of(kind));
	ranks_init(&job.owners, count);
	job.offsets = xreallocarray(NULL, count, sizeof(*job.offsets));
	vector_reserve(&target->entries, count);
	target->entries.count = count;
	parallel_for(shards->jobs, shards->count, place_entries, &job);

	size_t frame_count = 1 + ranks_count(&job.owners);

	vector_reserve(&target->frames, frame_count);
	target->frames.count = frame_count;
	parallel_for(shards->jobs, (count + ENTRIES_PER_TASK - 1) / ENTRIES_PER_TASK, make_frames,
		     &job);
	free(job.offsets);
	ranks_fini(&job.entries);
	ranks_fini(&job.owners);
	u64_map_fini(&job.kinds_of_code);
}
