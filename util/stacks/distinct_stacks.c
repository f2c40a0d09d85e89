#include "util/stacks/distinct_stacks.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>

#include "util/profile/partial_root.h"
#include "util/system/parallel.h"

enum {
	ENTRIES_PER_TASK = 4096
};

// People keep ids, so what goes into one is a file format: XXH3 of little-endian words.
#define NO_WORD UINT64_C(0)
#define PARTIAL_WORD htole64(1)
#define NO_ID UINT64_C(0)

struct naming {
	const struct distinct_stacks *stacks;
	struct u64_vector word_of_routine;
	uint64_t *id_of_entry;
};

static bool is_kept(enum stack_side side, const struct routine *routine)
{
	return side == SIDE_BOTH || (side == SIDE_KERNEL) == (routine->kind == ROUTINE_KERNEL);
}

static uint64_t routine_word(const struct routine *routine)
{
	// Generated code is in a DSO that is named after its process.
	AUTO_FREE char *identity =
		xasprintf("%s/%c%s", routine->kind == ROUTINE_JIT ? "[JIT]" : routine->dso,
			  routine->is_inlined ? 'i' : 'f', routine->is_named ? routine->name : "");

	return strcmp(routine->name, PARTIAL_ROOT_NAME) ? htole64(hash_string(identity)) : NO_WORD;
}

void distinct_stacks_sites(const struct distinct_stacks *stacks, uint32_t entry,
			   enum chain_order order, struct u32_vector *cursor)
{
	const struct routines *routines = &stacks->subject->routines;
	size_t kept = 0;

	cursor->count = 0;
	sites_of_entry(&routines->sites, &stacks->subject->selection.entries.items[entry], order,
		       NULL, cursor);
	vector_each(site, cursor)
		if (is_kept(stacks->side, routine_of_site(routines, *site)))
			cursor->items[kept++] = *site;
	cursor->count = kept;
}

bool distinct_stacks_is_partial(const struct distinct_stacks *stacks, uint32_t entry)
{
	const struct subject *subject = stacks->subject;
	const struct entry *own = &subject->selection.entries.items[entry];
	uint64_t left = subject->routines.sites.max_stack;

	// It is the unwinding of user stacks that stops short.
	if (!own->is_partial || stacks->side == SIDE_KERNEL)
		return false;
	for (stack_id stack = own->stack; stack.n && left; left--) {
		struct stack_node node = profile_stack(&subject->profile, stack);
		const struct function *function = frame_function(
			&subject->profile, profile_frame(&subject->profile, node.frame));

		if (!node.caller.n && function && !strcmp(function->name, PARTIAL_ROOT_NAME))
			break;
		stack = node.caller;
	}
	return left;
}

static void name_entries(void *context, UNUSED unsigned worker, size_t task)
{
	const struct naming *naming = context;
	const struct subject *subject = naming->stacks->subject;
	size_t end = min_u64((task + 1) * ENTRIES_PER_TASK, subject->selection.entries.count);
	AUTO_VECTOR struct u32_vector chain = { 0 };
	AUTO_VECTOR struct u64_vector words = { 0 };

	for (size_t entry = task * ENTRIES_PER_TASK; entry < end; entry++) {
		chain.count = words.count = 0;
		routines_of_entry(&subject->routines, &subject->selection.entries.items[entry],
				  ORDER_CALLEE, &chain);
		vector_each(routine, &chain)
			if (naming->word_of_routine.items[*routine] != NO_WORD)
				vector_push(&words, naming->word_of_routine.items[*routine]);
		if (!words.count)
			continue;
		if (distinct_stacks_is_partial(naming->stacks, entry))
			vector_push(&words, PARTIAL_WORD);
		naming->id_of_entry[entry] =
			hash_bytes(words.items, words.count * sizeof(*words.items));
	}
}

static void group_entries(struct distinct_stacks *stacks, const uint64_t *id_of_entry)
{
	const struct selection *selection = &stacks->subject->selection;

	vector_resize(&stacks->next_entry, selection->entries.count);
	for (uint32_t i = selection->entries.count; i--;) {
		const struct entry *entry = &selection->entries.items[i];
		struct distinct_stack key = { id_of_entry[i], .event = entry->event,
					      .first_entry = NO_ENTRY };

		if (key.id == NO_ID)
			continue;

		struct distinct_stack *stack = distinct_stack_table_upsert(&stacks->all, &key);

		weight_add(&stack->weight, entry->weight);
		stacks->next_entry.items[i] = stack->first_entry;
		stack->first_entry = i;
	}
	table_index_fini(&stacks->all.index);
}

void distinct_stacks_init(struct distinct_stacks *stacks, const struct subject *subject,
			  enum stack_side side)
{
	size_t count = subject->selection.entries.count;
	AUTO_FREE uint64_t *id_of_entry = xcalloc(count, sizeof(*id_of_entry));
	struct naming naming = { stacks, .id_of_entry = id_of_entry };

	*stacks = (struct distinct_stacks){ .subject = subject, .side = side };
	vector_each(routine, &subject->routines.all)
		vector_push(&naming.word_of_routine,
			    is_kept(side, routine) ? routine_word(routine) : NO_WORD);
	parallel_for(subject->jobs, (count + ENTRIES_PER_TASK - 1) / ENTRIES_PER_TASK, name_entries,
		     &naming);
	vector_fini(&naming.word_of_routine);
	group_entries(stacks, id_of_entry);
}

void distinct_stacks_fini(struct distinct_stacks *stacks)
{
	distinct_stack_table_fini(&stacks->all);
	vector_fini(&stacks->next_entry);
}

struct stack_id_text distinct_stack_id(const struct distinct_stack *stack)
{
	struct stack_id_text text;

	snprintf(text.hex, sizeof(text.hex), "%016" PRIx64, stack->id);
	return text;
}

static int compare_stacks(const void *left, const void *right, UNUSED void *context)
{
	const struct distinct_stack *a = *(const struct distinct_stack *const *)left;
	const struct distinct_stack *b = *(const struct distinct_stack *const *)right;

	return COMPARE(b->weight.period, a->weight.period) ?: COMPARE(a->id, b->id);
}

void shortlist_offer(struct shortlist *list, const struct distinct_stack *stack, uint64_t limit)
{
	list->offered++;
	if (!limit || (list->last && compare_stacks(&stack, &list->last, NULL) > 0))
		return;
	vector_push(&list->stacks, stack);
	if (list->stacks.count / 2 >= limit) {
		shortlist_trim(list, limit);
		list->last = vector_last(&list->stacks);
	}
}

void shortlist_trim(struct shortlist *list, uint64_t limit)
{
	vector_sort(&list->stacks, compare_stacks, NULL);
	list->stacks.count = min_u64(list->stacks.count, limit);
}

void shortlist_fini(struct shortlist *list)
{
	vector_fini(&list->stacks);
}
