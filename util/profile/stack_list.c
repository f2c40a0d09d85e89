#include "util/profile/stack_list.h"

enum {
	BATCH = 32,  // so many searches wait for memory side by side
	RECENT_BITS = 12,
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

	uint32_t *recent = &list->recent.items[hash >> (64 - RECENT_BITS)];

	if (*recent < list->entries.count) {
		struct listed_entry *known = &list->entries.items[*recent];

		if (entry_equal(&known->entry, &entry) && has_frames(list, known, frames)) {
			weight_add(&known->entry.weight, entry.weight);
			return;
		}
	}
	*recent = list->entries.count;
	vector_push(&list->entries,
		    (struct listed_entry){ entry, add_frames(list, frames), frames->count });
}

static struct stack_node next_node(const struct descent *descent)
{
	return (struct stack_node){ descent->stack, { *descent->next } };
}

/** Goes on while each stack directly follows its caller. Returns whether any frames are left. */
static bool follow_run(const struct profile *profile, struct descent *descent)
{
	struct descent at = *descent;

	for (; at.next < at.end && profile_call_is_next(profile, next_node(&at)); at.next++)
		at.stack.n++;
	*descent = at;
	return at.next < at.end;
}

/**
 * Takes each descent as far as the profile has its stack, one fork in each round. A fork is guessed
 * from its hash alone, and checked in the next round, by when its node has come from memory.
 */
static void descend(const struct profile *profile, struct descent *descents, size_t count)
{
	struct {
		struct descent *descent;
		uint64_t hash;
		uint32_t guess;
	} open[BATCH];
	size_t left = 0;

	for (size_t i = 0; i < count; i++) {
		if (!follow_run(profile, &descents[i]))
			continue;
		open[left].descent = &descents[i];
		open[left++].hash = stack_node_hash(next_node(&descents[i]));
	}
	while ((count = left)) {
		for (size_t i = 0; i < count; i++) {
			open[i].guess = table_index_guess(&profile->stack_forks, open[i].hash);
			__builtin_prefetch(&profile->stacks.items[open[i].guess]);
		}
		left = 0;
		for (size_t i = 0; i < count; i++) {
			struct descent *descent = open[i].descent;
			stack_id guess = { open[i].guess };

			if (!stack_node_equal(profile_stack(profile, guess), next_node(descent)))
				continue;
			descent->stack = guess;
			descent->next++;
			if (!follow_run(profile, descent))
				continue;
			open[left].descent = descent;
			open[left].hash = stack_node_hash(next_node(descent));
			table_prefetch_slot(&profile->stack_forks, open[left++].hash);
		}
	}
}

static void merge_batch(struct profile *target, const uint32_t *frames, struct listed_entry *batch,
			size_t count)
{
	const struct entry_table *entries = &target->entries;
	struct descent descents[BATCH];

	for (size_t i = 0; i < count; i++) {
		const uint32_t *first = frames + batch[i].first_frame;

		descents[i] = (struct descent){ .next = first, .end = first + batch[i].depth };
	}
	descend(target, descents, count);
	for (size_t i = 0; i < count; i++) {
		stack_id stack = descents[i].stack;

		for (const uint32_t *frame = descents[i].next; frame < descents[i].end; frame++)
			stack = profile_add_call(target, stack, (frame_id){ *frame });
		batch[i].entry.stack = stack;
		table_prefetch_slot(&entries->index, entry_hash(&batch[i].entry));
	}
	for (size_t i = 0; i < count; i++)
		table_prefetch_item(&entries->index, entry_hash(&batch[i].entry), entries->items,
				    sizeof(*entries->items));
	for (size_t i = 0; i < count; i++)
		profile_add_entry(target, batch[i].entry);
}

void stack_list_merge(struct stack_list *list, const struct merge *merge)
{
	vector_each(frame, &list->frames)
		*frame = merge->frames.items[*frame];
	vector_each(listed, &list->entries)
		merge_translate_entry(merge, &listed->entry);
	for (size_t done = 0; done < list->entries.count; done += BATCH)
		merge_batch(merge->target, list->frames.items, list->entries.items + done,
			    min_u64(BATCH, list->entries.count - done));
	list->entries.count = list->frames.count = 0;
}

void stack_list_fini(struct stack_list *list)
{
	vector_fini(&list->entries);
	vector_fini(&list->frames);
	vector_fini(&list->recent);
}
