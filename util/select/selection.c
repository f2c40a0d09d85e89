#include "util/select/selection.h"

#include "util/base/text.h"

void selection_request(const struct selection_options *options, struct request *request)
{
	filter_request(options->filter, request);
	request->symbols |= options->hide_unresolved || options->parent;
	request->stacks |= options->skip_inner || options->parent;
}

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
		return error_new("there is no '%s'; choose from:%s", name, text_string(&known));
	return NULL;
}

struct error *selection_choose_event(struct selection_options *options,
				     const struct profile *profile, const char *name)
{
	return error_wrap(selection_find_event(profile, name, &options->only_event), "--event");
}

static void find_parents(struct selection *selection, const struct profile *profile,
			 const struct selection_options *options)
{
	AUTO_FREE bool *matches = xcalloc(profile->functions.count, sizeof(*matches));
	// How many frames lie within each stack's parent.
	AUTO_FREE uint32_t *depths = xcalloc(profile->stacks.count, sizeof(*depths));

	for (size_t i = 1; i < profile->functions.count; i++)
		matches[i] =
			!regexec(options->parent, profile->functions.items[i].name, 0, NULL, 0);
	vector_resize(&selection->parent_of_stack, profile->stacks.count);
	for (size_t i = 1; i < profile->stacks.count; i++) {
		struct stack_node node = profile->stacks.items[i];

		if (matches[profile_frame(profile, node.frame)->function.n]) {
			selection->parent_of_stack.items[i] = node.frame;
			continue;
		}
		depths[i] = depths[node.caller.n] + 1;
		if (depths[i] < (options->max_stack ?: UINT64_MAX))
			selection->parent_of_stack.items[i] =
				selection->parent_of_stack.items[node.caller.n];
	}
}

static void skip_inner(struct entry *entry, const struct profile *profile, uint64_t frames)
{
	for (; frames && profile_stack(profile, entry->stack).caller.n; frames--) {
		entry->stack = profile_stack(profile, entry->stack).caller;
		entry->leaf = profile_stack(profile, entry->stack).frame;
	}
}

/** For each set of labels, whether it passes the filter. */
static bool *judge_labels(const struct profile *profile, const struct filter *filter)
{
	ptrdiff_t comm = profile_find_label(profile, "comm");
	ptrdiff_t pid = profile_find_label(profile, "pid"),
		  tid = profile_find_label(profile, "tid");
	bool *passes = xcalloc(interner_count(&profile->label_sets), sizeof(*passes));

	for (labels_id set = { 0 }; set.n < interner_count(&profile->label_sets); set.n++) {
		uint64_t name = profile_label(profile, set, comm);

		passes[set.n] = filter_passes(filter, FILTER_COMM,
					      name == LABEL_ABSENT
						      ? NULL
						      : interner_get(&profile->strings, name)) &&
				filter_passes_id(filter, FILTER_PID,
						 (int32_t)profile_label(profile, set, pid)) &&
				filter_passes_id(filter, FILTER_TID,
						 (int32_t)profile_label(profile, set, tid));
	}
	return passes;
}

static bool frame_passes(const struct profile *profile, const struct filter *filter,
			 const struct frame *frame)
{
	const struct profile_dso *dso = frame_dso(profile, frame);
	const struct function *function = frame_function(profile, frame);

	return filter_passes_code(filter, dso->name, dso->path, function ? function->name : NULL);
}

static bool keeps_every_entry(const struct selection_options *options)
{
	for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++)
		if (filter_tests(options->filter, kind))
			return false;
	return !options->hide_unresolved && !options->skip_inner && !options->exclude_other &&
	       !options->only_event;
}

void selection_init(struct selection *selection, const struct profile *profile,
		    const struct selection_options *options)
{
	const struct filter *filter = options->filter;
	AUTO_FREE bool *labels_pass = judge_labels(profile, filter);
	bool tests_frames = filter_tests(filter, FILTER_DSO) || filter_tests(filter, FILTER_SYMBOL);

	*selection = (struct selection){ 0 };
	vector_resize(&selection->totals, profile->events.count);
	vector_resize(&selection->shown, profile->events.count);
	selection->borrows_entries = options->may_borrow && keeps_every_entry(options);
	if (selection->borrows_entries)
		selection->entries.items = profile->entries.items;
	else
		vector_reserve(&selection->entries, profile->entries.count);
	if (options->parent)
		find_parents(selection, profile, options);
	vector_each(original, &profile->entries) {
		struct entry entry = *original;

		skip_inner(&entry, profile, options->skip_inner);

		const struct frame *leaf = profile_frame(profile, entry.leaf);

		if ((options->hide_unresolved && !leaf->function.n) ||
		    (options->only_event && entry.event + 1U != options->only_event))
			continue;

		bool shown = labels_pass[entry.labels.n] &&
			     (!tests_frames || frame_passes(profile, filter, leaf)) &&
			     (!options->exclude_other || selection_parent(selection, &entry).n);

		if (shown) {
			if (!selection->borrows_entries)
				selection->entries.items[selection->entries.count] = entry;
			selection->entries.count++;
			weight_add(&selection->shown.items[entry.event], entry.weight);
		}
		if (shown || !options->relative)
			weight_add(&selection->totals.items[entry.event], entry.weight);
	}
}

void selection_fini(struct selection *selection)
{
	if (!selection->borrows_entries)
		vector_fini(&selection->entries);
	vector_fini(&selection->totals);
	vector_fini(&selection->shown);
	vector_fini(&selection->parent_of_stack);
}
