#include "util/profile/profile.h"

void profile_init(struct profile *profile)
{
	*profile = (struct profile){ 0 };
	profile_string(profile, "");
	profile_add_dso(profile, (struct profile_dso){ .name = "[unknown]", .path = "[unknown]" });
	profile_add_label_set(profile, NULL);
	// These three are not indexed, so nothing that is added can turn out to be "none".
	vector_push(&profile->functions, (struct function){ .name = "" });
	vector_push(&profile->frames, (struct frame){ 0 });
	vector_push(&profile->stacks, (struct stack_node){ 0 });
}

void profile_fini(struct profile *profile)
{
	vector_fini(&profile->events);
	vector_fini(&profile->labels);
	vector_fini(&profile->lines);
	entry_table_fini(&profile->entries);
	profile_dso_table_fini(&profile->dsos);
	function_table_fini(&profile->functions);
	frame_table_fini(&profile->frames);
	vector_fini(&profile->stacks);
	table_index_fini(&profile->stack_forks);
	interner_fini(&profile->label_sets);
	interner_fini(&profile->strings);
	u64_map_fini(&profile->bare_names);
}

void profile_detach(struct profile *profile)
{
	vector_each(dso, &profile->dsos)
		dso->origin = NULL;
}

uint64_t profile_lost(const struct profile *profile)
{
	uint64_t lost_samples = 0;

	vector_each(event, &profile->events)
		lost_samples += event->lost_samples;
	// At its exit perf restates lost records as lost samples, so the two are not added.
	return max_u64(lost_samples, profile->lost_records);
}

void profile_seal(struct profile *profile)
{
	table_index_fini(&profile->entries.index);
	table_index_fini(&profile->frames.index);
	table_index_fini(&profile->stack_forks);
}

const char *profile_string(struct profile *profile, const char *text)
{
	return text ? interner_get(&profile->strings, interner_add_string(&profile->strings, text))
		    : NULL;
}

void profile_add_event(struct profile *profile, struct profile_event event)
{
	event.name = profile_string(profile, event.name);
	event.unit = profile_string(profile, event.unit);
	event.group_name = profile_string(profile, event.group_name);
	event.processor = profile_string(profile, event.processor);
	vector_push(&profile->events, event);
}

dso_id profile_add_dso(struct profile *profile, struct profile_dso dso)
{
	dso.name = profile_string(profile, dso.name);
	dso.path = profile_string(profile, dso.path);
	return (dso_id){ profile_dso_table_intern(&profile->dsos, &dso) };
}

function_id profile_add_function(struct profile *profile, struct function function)
{
	function.name = profile_string(profile, function.name);
	function.linkage = profile_string(profile, function.linkage);
	function.unit = profile_string(profile, function.unit);
	return (function_id){ function_table_intern(&profile->functions, &function) };
}

void profile_set_lines(struct profile *profile, frame_id frame, const struct source_line *lines,
		       size_t count)
{
	profile->frames.items[frame.n].first_line = profile->lines.count;
	profile->frames.items[frame.n].line_count = count;
	for (size_t i = 0; i < count; i++) {
		struct source_line line = lines[i];

		line.function = profile_string(profile, line.function);
		line.file = profile_string(profile, line.file);
		line.linkage = profile_string(profile, line.linkage);
		line.unit = profile_string(profile, line.unit);
		vector_push(&profile->lines, line);
	}
}

static stack_id add_fork(struct profile *profile, struct stack_node node)
{
	struct table_index *forks = &profile->stack_forks;

	assert(node.caller.n < profile->stacks.count);
	if (profile->stack_fork_count * 3 >= forks->size * 2)
		table_index_grow(forks);

	uint32_t tag = stack_node_hash(node) >> 32;
	struct table_slot *slot = table_index_first(forks, tag);

	for (; slot->entry; slot = table_index_next(forks, slot))
		if (slot->tag == tag &&
		    stack_node_equal(profile->stacks.items[slot->entry - 1], node))
			return (stack_id){ slot->entry - 1 };
	vector_push(&profile->stacks, node);
	profile->stack_fork_count++;
	// Workers may be searching: see struct stack_guard.
	__atomic_store_n(&slot->tag, tag, __ATOMIC_RELAXED);
	__atomic_store_n(&slot->entry, profile->stacks.count, __ATOMIC_RELAXED);
	return (stack_id){ slot->entry - 1 };
}

stack_id profile_add_call(struct profile *profile, stack_id caller, frame_id frame)
{
	struct stack_node node = { caller, frame };
	stack_id next = { caller.n + 1 };

	if (next.n == profile->stacks.count)
		vector_push(&profile->stacks, node);
	else if (!profile_call_is_next(profile, node))
		return add_fork(profile, node);
	return next;
}

ptrdiff_t profile_find_label(const struct profile *profile, const char *name)
{
	vector_each(label, &profile->labels)
		if (!strcmp(label->name, name))
			return label - profile->labels.items;
	return -1;
}

size_t profile_add_label(struct profile *profile, struct label label)
{
	ptrdiff_t known = profile_find_label(profile, label.name);

	if (known >= 0)
		return known;
	label.name = profile_string(profile, label.name);
	vector_push(&profile->labels, label);
	return profile->labels.count - 1;
}

labels_id profile_add_label_set(struct profile *profile, const uint64_t *values)
{
	size_t count = values ? profile->labels.count : 0;

	// Absent values at the end are left off, so that a set keeps its id when a label is
	// declared.
	while (count && values[count - 1] == LABEL_ABSENT)
		count--;
	return (labels_id){ interner_add(&profile->label_sets, values, count * sizeof(*values)) };
}

uint64_t profile_label(const struct profile *profile, labels_id labels, ptrdiff_t position)
{
	const struct interned *set = &profile->label_sets.table.items[labels.n];

	if (position < 0 || (size_t)position >= set->size / sizeof(uint64_t))
		return LABEL_ABSENT;
	return ((const uint64_t *)set->bytes)[position];
}
