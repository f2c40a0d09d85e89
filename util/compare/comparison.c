#include "util/compare/comparison.h"

#include "util/base/text.h"
#include "util/perfdata/event_names.h"
#include "util/profile/merge.h"

enum {
	NO_EVENT = -1
};

static bool has_samples(const struct profile *profile, uint32_t event)
{
	vector_each(entry, &profile->entries)
		if (entry->event == event)
			return true;
	return false;
}

static bool same_but_for_modifiers(const char *a, const char *b)
{
	ptrdiff_t length = event_name_modifiers(a) - a;

	return length == event_name_modifiers(b) - b && !strncmp(a, b, length);
}

static bool is_clock(const char *name)
{
	size_t length = strcspn(name, ":/");

	return (length == strlen("cpu-clock") && starts_with(name, "cpu-clock")) ||
	       (length == strlen("task-clock") && starts_with(name, "task-clock"));
}

/** The event of @profile that @name means. Perhaps it has no samples: a build may stop faulting. */
static ptrdiff_t find_event(const struct profile *profile, const char *name)
{
	ptrdiff_t found = NO_EVENT;

	vector_each(event, &profile->events) {
		if (!strcmp(event->name, name))
			return event - profile->events.items;
		if (found == NO_EVENT && same_but_for_modifiers(event->name, name))
			found = event - profile->events.items;
	}
	return found;
}

/** Both clocks count time on a CPU, and perf's default in a VM went from one to the other. */
static ptrdiff_t find_partner(const struct profile *profile, const struct profile *other,
			      const char *name)
{
	ptrdiff_t found = find_event(profile, name);

	vector_each(event, &profile->events)
		if (found == NO_EVENT && is_clock(name) && is_clock(event->name) &&
		    find_event(other, event->name) == NO_EVENT)
			found = event - profile->events.items;
	return found;
}

static void list_events(const struct comparison_input *input, struct text *text)
{
	text_printf(text, "%s has", input->name);
	vector_each(event, &input->profile.events)
		text_printf(text, " %s", event->name);
}

static struct error *nothing_in_common(const struct comparison_input *inputs, size_t count,
				       const char *wanted)
{
	AUTO(text_fini) struct text text = { 0 };

	for (size_t i = 0; i < count; i++)
		if (!inputs[i].profile.entries.count)
			return error_new("%s has no samples to compare", inputs[i].name);
	for (size_t i = 0; i < count; i++) {
		text_add(&text, i ? "; " : "");
		list_events(&inputs[i], &text);
	}
	if (wanted)
		return error_new("--event: not every input has '%s': %s", wanted,
				 text_string(&text));
	return error_new("the inputs have no event in common: %s", text_string(&text));
}

/** The event that a user means by @name. */
static ptrdiff_t find_wanted(const struct profile *profile, const char *name)
{
	return find_partner(profile, &(struct profile){ 0 }, name);
}

/** Whether @list names @event. As an event's name may hold commas, so may the whole list. */
static bool is_listed(const struct profile *profile, const char *list, uint32_t event)
{
	AUTO_FREE char *copy = xstrdup(list);
	bool found = find_wanted(profile, list) == event;

	for (char *rest = copy, *name; !found && (name = list_next(&rest, "//"));)
		found = find_wanted(profile, name) == event;
	return found;
}

/** One of several events that are asked for is not dropped for the sake of the others. */
static bool all_have_events(const struct comparison_input *inputs, size_t count, const char *list)
{
	AUTO_FREE char *copy = xstrdup(list);

	if (find_wanted(&inputs[0].profile, list) != NO_EVENT)
		return true;
	for (char *rest = copy, *name; (name = list_next(&rest, "//"));)
		for (size_t i = 0; i < count; i++)
			if (find_wanted(&inputs[i].profile, name) == NO_EVENT)
				return false;
	return true;
}

/** Gives @paired a row for each event that all inputs have, with its position in each. */
static void pair_events(const struct comparison_input *inputs, size_t count, const char *wanted,
			struct diagnostics *diagnostics, struct u32_vector *paired)
{
	const struct profile *first = &inputs[0].profile;

	for (uint32_t event = 0; event < first->events.count; event++) {
		const char *name = first->events.items[event].name;
		size_t start = paired->count;
		bool is_sampled = false;

		if (wanted ? !is_listed(first, wanted, event) : find_event(first, name) != event)
			continue;
		for (size_t i = 0; i < count; i++) {
			ptrdiff_t own = find_partner(&inputs[i].profile, first, name);

			for (size_t taken = i; own != NO_EVENT && taken < start; taken += count)
				own = paired->items[taken] == own ? NO_EVENT : own;
			if (own == NO_EVENT)
				break;
			vector_push(paired, own);
			is_sampled |= has_samples(&inputs[i].profile, own);
		}
		if (paired->count < start + count && is_sampled)
			WARN(diagnostics, "uncompared-event", 1,
			     .input = inputs[paired->count - start].name, .subjects = { name });
		if (paired->count < start + count || !is_sampled)
			paired->count = start;
	}
}

/** Without this, time that only a later input has would go uncompared and unmentioned. */
static void warn_of_added_clocks(const struct comparison_input *inputs, size_t count,
				 struct diagnostics *diagnostics)
{
	for (size_t i = 1; i < count; i++) {
		const struct profile *profile = &inputs[i].profile;

		vector_each(event, &profile->events)
			if (!strcmp(event->unit, "nanoseconds") &&
			    find_partner(&inputs[0].profile, profile, event->name) == NO_EVENT &&
			    has_samples(profile, event - profile->events.items))
				WARN(diagnostics, "uncompared-event", 1, .input = inputs[0].name,
				     .subjects = { event->name });
	}
}

/** The position of @run in the comparison. Inputs may share one, but not one without samples. */
static uint32_t add_run(struct comparison *comparison, struct run run, bool may_share)
{
	vector_each(known, &comparison->runs)
		if (may_share && known->side == run.side && known->identity == run.identity)
			return known - comparison->runs.items;
	vector_push(&comparison->runs, run);
	return comparison->runs.count - 1;
}

/** Adds the runs of @input, and gives @run_of_labels the run of each of its sets of labels. */
static void add_runs(struct comparison *comparison, const struct comparison_input *input,
		     bool splits, struct u32_vector *run_of_labels)
{
	const struct profile *profile = &input->profile;
	ptrdiff_t label = splits ? profile_find_label(profile, "run") : -1;
	struct run run = { input->side, input->name, .identity = LABEL_ABSENT, .size = 1 };
	AUTO_FREE bool *is_met = xcalloc(interner_count(&profile->label_sets), sizeof(*is_met));

	vector_resize(run_of_labels, interner_count(&profile->label_sets));
	if (!profile->entries.count)
		add_run(comparison, run, !splits);
	vector_each(entry, &profile->entries) {
		if (is_met[entry->labels.n])
			continue;
		is_met[entry->labels.n] = true;
		run.identity = profile_label(profile, entry->labels, label);
		if (run.identity != LABEL_ABSENT)
			run.identity = hash_string(interner_get(&profile->strings, run.identity));
		run_of_labels->items[entry->labels.n] = add_run(comparison, run, true);
	}
}

/** Renumbers the events of @source's entries as the comparison's, and merges those that it has. */
static void merge_input(struct comparison *comparison, struct profile *source,
			const uint32_t *own_events, size_t stride,
			const struct u32_vector *run_of_labels)
{
	size_t kept = 0;
	struct merge merge;
	AUTO_VECTOR VECTOR(struct profile_event) own = { 0 };

	for (size_t event = 0; event < comparison->event_count; event++) {
		struct profile_event one = source->events.items[own_events[event * stride]];

		one.name = profile_string(&comparison->profile, one.name);
		one.processor = profile_string(&comparison->profile, one.processor);
		vector_push(&own, one);
	}
	vector_each(entry, &source->entries) {
		for (size_t event = 0; event < comparison->event_count; event++) {
			if (own_events[event * stride] != entry->event)
				continue;

			struct entry moved = *entry;

			moved.event = comparison_event(comparison, event,
						       run_of_labels->items[entry->labels.n]);

			struct profile_event *target =
				&comparison->profile.events.items[moved.event];

			target->name = own.items[event].name;
			target->processor = own.items[event].processor;
			target->has_stacks |= own.items[event].has_stacks;
			source->entries.items[kept++] = moved;
			break;
		}
	}
	source->entries.count = kept;
	profile_detach(source);
	merge_init(&merge, &comparison->profile, source);
	for (uint32_t event = 0; event < comparison->profile.events.count; event++)
		vector_push(&merge.events, event);
	merge_finish(&merge);
	comparison->profile.lost_records += profile_lost(source);
	comparison->profile.is_incomplete |= source->is_incomplete;
}

static void add_events(struct comparison *comparison, const struct profile *first,
		       const struct u32_vector *paired, size_t stride,
		       struct u32_vector *side_of_event)
{
	for (size_t event = 0; event < comparison->event_count; event++) {
		vector_each(run, &comparison->runs) {
			struct profile_event copy =
				first->events.items[paired->items[event * stride]];

			copy.leader = comparison_event(comparison, event, 0);
			copy.group_name = NULL;
			copy.lost_samples = 0;
			copy.has_stacks = false;
			profile_add_event(&comparison->profile, copy);
			vector_push(side_of_event, run->side);
		}
	}
}

static bool has_raw_stacks(const struct profile *profile)
{
	vector_each(event, &profile->events)
		if (profile->has_raw_stacks && event->has_stacks)
			return true;
	return false;
}

/** A caller comes before its callees, so each node is linked anew where it lies. */
static void drop_restored_callers(struct profile *profile)
{
	vector_each(node, &profile->stacks) {
		struct stack_node caller = profile_stack(profile, node->caller);

		if (profile_frame(profile, caller.frame)->is_restored)
			node->caller = caller.caller;
	}
}

struct error *comparison_init(struct comparison *comparison, struct comparison_input *inputs,
			      size_t count, const struct comparison_options *options,
			      struct diagnostics *diagnostics)
{
	AUTO_VECTOR struct u32_vector paired = { 0 }, side_of_event = { 0 };

	*comparison = (struct comparison){ 0 };
	profile_init(&comparison->profile);
	if (!options->event || all_have_events(inputs, count, options->event))
		pair_events(inputs, count, options->event, diagnostics, &paired);
	if (!paired.count)
		return nothing_in_common(inputs, count, options->event);
	if (!options->event)
		warn_of_added_clocks(inputs, count, diagnostics);

	AUTO_FREE struct u32_vector *run_of_labels = xcalloc(count, sizeof(*run_of_labels));
	bool is_any_raw = false;

	comparison->event_count = paired.count / count;
	for (size_t i = 0; i < count; i++)
		add_runs(comparison, &inputs[i], options->splits_runs, &run_of_labels[i]);
	add_events(comparison, &inputs[0].profile, &paired, count, &side_of_event);
	for (size_t i = 0; i < count; i++) {
		for (size_t dso = 1; dso < inputs[i].profile.dsos.count; dso++)
			inputs[i].profile.dsos.items[dso].side = inputs[i].side;
		is_any_raw |= has_raw_stacks(&inputs[i].profile);
		merge_input(comparison, &inputs[i].profile, paired.items + i, count,
			    &run_of_labels[i]);
		vector_fini(&run_of_labels[i]);
	}
	// Callers that only some inputs show would seem to have got slower.
	if (is_any_raw)
		drop_restored_callers(&comparison->profile);
	match_builds(&comparison->profile, side_of_event.items, options->matching);
	profile_seal(&comparison->profile);
	return NULL;
}

void comparison_fini(struct comparison *comparison)
{
	profile_fini(&comparison->profile);
	vector_fini(&comparison->runs);
	vector_fini(&comparison->given);
}
