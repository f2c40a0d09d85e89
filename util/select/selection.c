#include "util/select/selection.h"

#include "util/base/text.h"
#include "util/profile/partial_root.h"

struct error *selection_find_event(const struct profile *profile, const char *name, uint32_t *event)
{
	AUTO(text_fini) struct text known = { 0 };

	for (uint32_t i = 0; name && i < profile->events.count; i++) {
		const char *own = profile->events.items[i].name;
		bool is_exact = !strcmp(own, name);

		if (is_exact ||
		    (!*event && starts_with(own, name) && strchr(":/", own[strlen(name)])))
			*event = i + 1;
		if (is_exact)
			break;
		text_printf(&known, " %s", own);
	}
	if (name && !*event)
		return error_new("there is no event '%s'; choose from:%s", name,
				 text_string(&known));
	return NULL;
}

/** Marks the event that @name means, and the twin that counts its branches. */
static struct error *mark_event(const struct profile *profile, const char *name, bool *wanted)
{
	uint32_t found = 0;
	struct error *error = selection_find_event(profile, name, &found);

	for (uint32_t i = found - 1; found && i < profile->events.count; i++)
		wanted[i] |= i == found - 1 ||
			     (profile->events.items[i].counts_branches &&
			      !strcmp(profile->events.items[i].name + strlen(BRANCHES_MARK),
				      profile->events.items[found - 1].name));
	return error;
}

struct error *selection_find_events(const struct profile *profile, const char *list,
				    struct arena *arena, const bool **result)
{
	if (!list)
		return NULL;

	bool *wanted = arena_alloc(arena, profile->events.count + 1);
	struct error *error = mark_event(profile, list, wanted);  // a name may hold commas
	char *rest = arena_strdup(arena, list), *name = list_next(&rest, "//");

	*result = wanted;
	if (!error || !name)
		return error;
	error_free(error);
	for (error = NULL; name && !error; name = list_next(&rest, "//"))
		error = mark_event(profile, name, wanted);
	return error;
}

/** It only gathers stacks for show, so it is nobody's caller or parent. */
static bool is_partial_root(const struct profile *profile, frame_id id)
{
	const struct frame *frame = profile_frame(profile, id);

	return frame->function.n && !frame->dso.n &&
	       !strcmp(frame_function(profile, frame)->name, PARTIAL_ROOT_NAME);
}

/** For each frame. Those of one function lie in one DSO as a rule, and so share their marks. */
static uint32_t *mark_frames(const struct profile *profile, const struct filter *filter)
{
	AUTO_FREE uint32_t *known = xcalloc(profile->functions.count, sizeof(*known));
	uint32_t *marks = xcalloc(profile->frames.count, sizeof(*marks));

	for (frame_id id = { 0 }; id.n < profile->frames.count; id.n++) {
		const struct frame *frame = profile_frame(profile, id);
		const struct function *function = frame_function(profile, frame);
		bool shares = function && function->dso.n == frame->dso.n;
		struct frame_names names =
			filter_site_names(profile, (struct site){ id, WHOLE_FRAME });

		if (shares && known[frame->function.n])
			marks[id.n] = known[frame->function.n];
		else if (!is_partial_root(profile, id))
			marks[id.n] =
				filter_marks(filter, filter->on_leaf | filter->on_stack, names);
		if (shares)
			known[frame->function.n] = marks[id.n];
	}
	return marks;
}

/** For each stack, finds the innermost frame that has @mark, among the @limit innermost. */
static void find_marked(const struct profile *profile, const uint32_t *marks, uint32_t mark,
			uint64_t limit, struct u32_vector *found)
{
	// How many frames lie within the one that was found.
	AUTO_FREE uint32_t *depths = xcalloc(profile->stacks.count, sizeof(*depths));

	vector_resize(found, profile->stacks.count);
	for (size_t i = 1; i < profile->stacks.count; i++) {
		struct stack_node node = profile->stacks.items[i];

		if (marks[node.frame.n] & mark) {
			found->items[i] = node.frame.n;
			continue;
		}
		depths[i] = depths[node.caller.n] + 1;
		found->items[i] = depths[i] < limit ? found->items[node.caller.n] : 0;
	}
}

bool selection_has_site(const struct selection *selection, const struct profile *profile,
			struct site site)
{
	const struct filter *filter = selection->of_rows;

	return !filter || !(filter->on_leaf & ~filter_marks(filter, filter->on_leaf,
							    filter_site_names(profile, site)));
}

/** Has each frame pass the tests of the leaf together or not at all, by any of its sites. */
static void mark_named_callers(const struct selection *selection, const struct profile *profile,
			       uint32_t *marks)
{
	const struct filter *filter = selection->of_rows;

	for (frame_id id = { 0 }; id.n < profile->frames.count; id.n++) {
		int32_t inlined =
			filter->sites.inlines ? profile_frame(profile, id)->line_count - 1 : 0;
		bool passes = !(filter->on_leaf & ~marks[id.n]);

		for (int32_t level = 0; !passes && level < inlined; level++)
			passes = selection_has_site(selection, profile, (struct site){ id, level });
		marks[id.n] =
			passes ? marks[id.n] | filter->on_leaf : marks[id.n] & ~filter->on_leaf;
	}
}

/** For each stack. It finds the parents on the way. */
static uint32_t *mark_stacks(struct selection *selection, const struct profile *profile,
			     const struct filter *filter, const uint32_t *frame_marks)
{
	uint32_t *marks = xcalloc(profile->stacks.count, sizeof(*marks));
	AUTO_VECTOR struct u32_vector other = { 0 };

	for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++) {
		struct u32_vector *found =
			kind == FILTER_PARENT ? &selection->parent_of_stack : &other;

		if (!((filter->on_stack | (selection->of_rows ? filter->on_leaf : 0)) & MARK(kind)))
			continue;
		find_marked(profile, frame_marks, MARK(kind), filter->sites.max_stack ?: UINT64_MAX,
			    found);
		for (size_t i = 1; i < found->count; i++)
			marks[i] |= found->items[i] ? MARK(kind) : 0;
	}
	return marks;
}

static void skip_inner(struct entry *entry, const struct profile *profile, uint64_t frames)
{
	for (; frames; frames--) {
		stack_id caller = profile_stack(profile, entry->stack).caller;
		struct stack_node node = profile_stack(profile, caller);

		if (!caller.n || (!node.caller.n && is_partial_root(profile, node.frame)))
			break;
		entry->stack = caller;
		entry->leaf = node.frame;
	}
}

ptrdiff_t selection_parallelism_label(const struct profile *profile)
{
	ptrdiff_t label = profile_find_label(profile, PARALLELISM_LABEL);

	return label >= 0 && profile->labels.items[label].type == LABEL_NUMBER ? label : -1;
}

/** For each set of labels, whether its task is shown. */
static bool *judge_tasks(const struct profile *profile, const struct filter *filter)
{
	ptrdiff_t comm = profile_find_label(profile, "comm");
	ptrdiff_t pid = profile_find_label(profile, "pid"),
		  tid = profile_find_label(profile, "tid");
	ptrdiff_t parallelism = selection_parallelism_label(profile);
	bool *shown = xcalloc(interner_count(&profile->label_sets), sizeof(*shown));

	for (labels_id set = { 0 }; set.n < interner_count(&profile->label_sets); set.n++) {
		uint64_t name = profile_label(profile, set, comm);
		uint64_t threads = profile_label(profile, set, parallelism);

		shown[set.n] = filter_shows_task(
			filter, name == LABEL_ABSENT ? NULL : interner_get(&profile->strings, name),
			(int32_t)profile_label(profile, set, pid),
			(int32_t)profile_label(profile, set, tid));
		shown[set.n] &= intervals_touch(&filter->parallelism, threads, threads);
	}
	return shown;
}

void selection_init(struct selection *selection, const struct profile *profile,
		    const struct selection_options *options)
{
	const struct filter *filter = options->filter;
	bool tests_code = filter_tests_code(filter);
	bool tests_tasks = filter->on_task || filter->parallelism.count;
	ptrdiff_t parallelism = selection_parallelism_label(profile);

	*selection = (struct selection){ .borrows_entries = options->may_borrow && !tests_code &&
							    !tests_tasks && !filter->skip_inner &&
							    !filter->on_calls && !options->events,
					 .of_rows = filter_names_callers(filter) ? filter : NULL };

	AUTO_FREE bool *tasks = tests_tasks ? judge_tasks(profile, filter) : NULL;
	AUTO_FREE uint32_t *frames = tests_code ? mark_frames(profile, filter) : NULL;

	if (frames && selection->of_rows)
		mark_named_callers(selection, profile, frames);

	AUTO_FREE uint32_t *stacks = frames && (filter->on_stack || selection->of_rows)
					     ? mark_stacks(selection, profile, filter, frames)
					     : NULL;

	vector_resize(&selection->totals, profile->events.count);
	vector_resize(&selection->latencies, profile->events.count);
	vector_resize(&selection->shown, profile->events.count);
	if (selection->borrows_entries)
		selection->entries.items = profile->entries.items;
	else
		vector_reserve(&selection->entries, profile->entries.count);
	vector_each(original, &profile->entries) {
		struct entry entry = *original;

		skip_inner(&entry, profile, filter->skip_inner);

		uint32_t leaf = frames ? frames[entry.leaf.n] : 0;

		if (!filter_counts(filter, leaf) ||
		    (options->events && !options->events[entry.event]))
			continue;

		uint32_t stack = stacks ? stacks[entry.stack.n] : 0;
		bool shown = (!tasks || tasks[entry.labels.n]) &&
			     !(filter->on_calls && entry.is_hidden) &&
			     filter_shows_code(filter, leaf | stack, stack);

		if (shown) {
			if (!selection->borrows_entries)
				selection->entries.items[selection->entries.count] = entry;
			selection->entries.count++;
			weight_add(&selection->shown.items[entry.event], entry.weight);
		}
		if (!shown && filter->relative)
			continue;
		weight_add(&selection->totals.items[entry.event], entry.weight);
		if (parallelism >= 0)
			selection->latencies.items[entry.event] +=
				entry_latency(profile, &entry, parallelism);
	}
}

void selection_fini(struct selection *selection)
{
	if (!selection->borrows_entries)
		vector_fini(&selection->entries);
	vector_fini(&selection->totals);
	vector_fini(&selection->shown);
	vector_fini(&selection->latencies);
	vector_fini(&selection->parent_of_stack);
}
