#include "util/profile/stack_list.h"

#include "util/system/parallel.h"

enum {
	BATCH = 32,  // so many searches wait for memory side by side
	RECENT_BITS = 10,
};

// Marks a listed frame that still has the worker's id, as the target did not have it yet.
#define UNMERGED (UINT32_C(1) << 31)

/** The stacks that a search may read. */
struct settled {
	const struct stack_node *nodes;
	size_t count;
	struct table_index forks;
};

/** A search for a stack, from the root. */
struct descent {
	stack_id stack;		     // as far as it has been found
	const uint32_t *next, *end;  // the frames that are left
};

static bool has_frames(const struct stack_list *list, const struct listed_entry *listed,
		       const struct u32_vector *frames)
{
	return listed->depth == frames->count &&
	       (!frames->count || !memcmp(list->frames.items + listed->first_frame, frames->items,
					  frames->count * sizeof(*frames->items)));
}

/** One sample can make many entries, such as one for each slice of time. They share its frames. */
static uint32_t add_frames(struct stack_list *list, const struct u32_vector *frames)
{
	if (list->entries.count && has_frames(list, &vector_last(&list->entries), frames))
		return vector_last(&list->entries).first_frame;
	vector_reserve(&list->frames, 1);  // so that even an empty stack has an address
	vector_extend(&list->frames, frames->items, frames->count);
	return list->frames.count - frames->count;
}

void stack_list_add(struct stack_list *list, struct entry entry, const struct u32_vector *frames)
{
	uint64_t hash = entry_hash(&entry) +
			hash_bytes(frames->items, frames->count * sizeof(*frames->items));

	vector_resize(&list->recent, 1 << RECENT_BITS);

	struct table_slot *recent = &list->recent.items[hash >> (64 - RECENT_BITS)];

	if (recent->tag == (uint32_t)hash && recent->entry < list->entries.count) {
		struct listed_entry *known = &list->entries.items[recent->entry];

		if (entry_equal(&known->entry, &entry) && has_frames(list, known, frames)) {
			weight_add(&known->entry.weight, entry.weight);
			return;
		}
	}
	*recent = (struct table_slot){ (uint32_t)hash, list->entries.count };
	vector_push(&list->entries,
		    (struct listed_entry){ entry, add_frames(list, frames), frames->count });
}

static struct stack_node next_node(const struct descent *descent)
{
	return (struct stack_node){ descent->stack, { *descent->next } };
}

/** Goes on while each stack directly follows its caller. Returns whether any frames are left. */
static inline bool follow_run(const struct settled *stacks, struct descent *descent)
{
	struct descent at = *descent;

	for (; at.next < at.end && at.stack.n + 1 < stacks->count &&
	       stack_node_equal(stacks->nodes[at.stack.n + 1], next_node(&at));
	     at.next++)
		at.stack.n++;
	*descent = at;
	return at.next < at.end && !(*at.next & UNMERGED);
}

/** As table_index_guess(), while slots are being filled. One that is half written is missed. */
static uint32_t guess_fork(const struct settled *stacks, uint64_t hash)
{
	for (const struct table_slot *slot = table_index_first(&stacks->forks, hash >> 32);;
	     slot = table_index_next(&stacks->forks, slot)) {
		uint32_t entry = __atomic_load_n(&slot->entry, __ATOMIC_RELAXED);

		if (!entry || __atomic_load_n(&slot->tag, __ATOMIC_RELAXED) == hash >> 32)
			return entry && entry <= stacks->count ? entry - 1 : 0;
	}
}

/**
 * Takes each descent as far as the profile has its stack, one fork in each round. A fork is guessed
 * from its hash alone, and checked in the next round, by when its node has come from memory.
 */
static void descend(const struct settled *stacks, struct descent *descents, size_t count)
{
	struct {
		struct descent *descent;
		uint64_t hash;
		uint32_t guess;
	} open[BATCH];
	size_t left = 0;

	for (size_t i = 0; i < count; i++) {
		if (!follow_run(stacks, &descents[i]))
			continue;
		open[left].descent = &descents[i];
		open[left++].hash = stack_node_hash(next_node(&descents[i]));
	}
	while ((count = left)) {
		for (size_t i = 0; i < count; i++) {
			open[i].guess = guess_fork(stacks, open[i].hash);
			__builtin_prefetch(&stacks->nodes[open[i].guess]);
		}
		left = 0;
		for (size_t i = 0; i < count; i++) {
			struct descent *descent = open[i].descent;
			stack_id guess = { open[i].guess };

			if (!stack_node_equal(stacks->nodes[guess.n], next_node(descent)))
				continue;
			descent->stack = guess;
			descent->next++;
			if (!follow_run(stacks, descent))
				continue;
			open[left].descent = descent;
			open[left].hash = stack_node_hash(next_node(descent));
			table_prefetch_slot(&stacks->forks, open[left++].hash);
		}
	}
}

static void search_batch(const struct settled *stacks, const uint32_t *frames,
			 struct listed_entry *batch, size_t count)
{
	struct descent descents[BATCH];

	for (size_t i = 0; i < count; i++) {
		const uint32_t *first = frames + batch[i].first_frame;

		descents[i] = (struct descent){ .next = first, .end = first + batch[i].depth };
	}
	descend(stacks, descents, count);
	for (size_t i = 0; i < count; i++) {
		batch[i].entry.stack = descents[i].stack;
		batch[i].first_frame = descents[i].next - frames;
		batch[i].depth = descents[i].end - descents[i].next;
	}
}

void stack_list_search(struct stack_list *list, struct merge *merge, struct stack_guard *guard)
{
	if (merge->source->frames.count >= UNMERGED)
		alloc_fail();
	merge_find_frames(merge, &guard->adding_frames);

	const uint32_t *merged = merge->frames.items;

	vector_each(frame, &list->frames)
		*frame = merged[*frame] ?: *frame | UNMERGED;
	for (size_t done = 0; done < list->entries.count; done += BATCH) {
		pthread_rwlock_rdlock(&guard->moving);

		struct settled stacks = { merge->target->stacks.items, guard->settled,
					  merge->target->stack_forks };

		if (stacks.forks.size)
			search_batch(&stacks, list->frames.items, list->entries.items + done,
				     min_u64(BATCH, list->entries.count - done));
		pthread_rwlock_unlock(&guard->moving);
	}
}

/** The new part of a stack is one run, so it has at most one fork. */
static void make_room(struct profile *target, struct stack_guard *guard, size_t depth)
{
	if (likely(target->stacks.count + depth <= target->stacks.capacity &&
		   (target->stack_fork_count + 1) * 3 < target->stack_forks.size * 2))
		return;
	pthread_rwlock_wrlock(&guard->moving);
	vector_reserve(&target->stacks, target->stacks.count + depth);
	if ((target->stack_fork_count + 1) * 3 >= target->stack_forks.size * 2)
		table_index_grow(&target->stack_forks);
	pthread_rwlock_unlock(&guard->moving);
}

/** There is room for all of it. */
static stack_id add_rest(struct profile *target, stack_id stack, const uint32_t *next,
			 const uint32_t *end)
{
	while (next < end && stack.n + 1 < target->stacks.count)
		stack = profile_add_call(target, stack, (frame_id){ *next++ });
	if (next == end)
		return stack;

	// The newest stack has no callees yet, so nothing more needs to be searched for.
	for (struct stack_node *nodes = target->stacks.items; next < end; stack.n++)
		nodes[stack.n + 1] = (struct stack_node){ stack, (frame_id){ *next++ } };
	target->stacks.count = stack.n + 1;
	return stack;
}

/** Other workers have added stacks since the search, and those too are found side by side. */
static void merge_batch(struct stack_list *list, const struct merge *merge,
			struct stack_guard *guard, struct listed_entry **batch, size_t count)
{
	struct profile *target = merge->target;
	struct descent descents[BATCH];

	for (size_t i = 0; i < count; i++) {
		uint32_t *first = list->frames.items + batch[i]->first_frame;

		for (uint32_t *frame = first; frame < first + batch[i]->depth; frame++)
			if (*frame & UNMERGED)
				*frame = merge->frames.items[*frame & ~UNMERGED];
		descents[i] =
			(struct descent){ batch[i]->entry.stack, first, first + batch[i]->depth };
		__builtin_prefetch(&target->stacks.items[descents[i].stack.n + 1]);
		table_prefetch_slot(&target->stack_forks, stack_node_hash(next_node(&descents[i])));
	}
	if (target->stack_forks.size)
		descend(&(struct settled){ target->stacks.items, target->stacks.count,
					   target->stack_forks },
			descents, count);
	for (size_t i = 0; i < count; i++) {
		make_room(target, guard, batch[i]->depth);
		batch[i]->entry.stack =
			add_rest(target, descents[i].stack, descents[i].next, descents[i].end);
	}
}

void stack_list_merge(struct stack_list *list, struct merge *merge, struct stack_guard *guard)
{
	struct profile *target = merge->target;
	struct listed_entry *batch[BATCH];
	size_t count = 0;

	pthread_rwlock_wrlock(&guard->adding_frames);
	merge_step(merge);
	pthread_rwlock_unlock(&guard->adding_frames);
	if (target->frames.count >= UNMERGED)
		alloc_fail();
	vector_each(listed, &list->entries) {
		if (listed->depth)
			batch[count++] = listed;
		if (count == BATCH || listed == &vector_last(&list->entries)) {
			merge_batch(list, merge, guard, batch, count);
			count = 0;
		}
	}
	guard->settled = target->stacks.count;
}

void stack_list_sum(struct stack_list *list, const struct merge *merge, struct shard_feed *feed,
		    uint64_t position)
{
	vector_each(listed, &list->entries) {
		const struct entry *entry = &listed->entry;
		uint64_t event =
			(uint64_t)merge->events.items[entry->event] << 1 | entry->is_partial;

		shard_feed_add(feed,
			       (struct sum){ (uint64_t)entry->stack.n << 32 |
						     merge->frames.items[entry->leaf.n],
					     event << 32 | merge->label_sets.items[entry->labels.n],
					     position++, entry->weight });
	}
	list->entries.count = list->frames.count = 0;
}

struct gathering {
	struct shards *shards;
	struct entry *entries;
	struct ranks ranks;
};

static void place_entries(void *context, UNUSED unsigned worker, size_t shard)
{
	const struct gathering *job = context;
	struct sum_table *sums = &job->shards->items[shard].sums;

	vector_each(sum, sums)
		job->entries[ranks_below(&job->ranks, sum->position)] = (struct entry){
			.event = sum->subkey >> 33,
			.is_partial = sum->subkey >> 32 & 1,
			.leaf = { (uint32_t)sum->key },
			.stack = { sum->key >> 32 },
			.labels = { (uint32_t)sum->subkey },
			.weight = sum->weight,
		};
	sum_table_fini(sums);
}

void stack_sums_gather(struct shards *shards, struct profile *target)
{
	struct gathering job = { .shards = shards };
	size_t count = shards_rank(shards, &job.ranks);

	assert(!target->entries.count);
	vector_reserve(&target->entries, count);
	target->entries.count = count;
	job.entries = target->entries.items;
	parallel_for(shards->jobs, shards->count, place_entries, &job);
	ranks_fini(&job.ranks);
}

void stack_list_fini(struct stack_list *list)
{
	vector_fini(&list->entries);
	vector_fini(&list->frames);
	vector_fini(&list->recent);
}
