#include "util/query/shown_warnings.h"

#include "util/replay/name_warnings.h"
#include "util/select/selection.h"
#include "util/types/typing.h"

/** A profile that borrows everything, and has only the entries that pass a filter. */
struct shown {
	struct profile profile;
	struct selection selection;
};

/** Of the tests of code, only those that have their @marks here are made. */
static void shown_init(struct shown *shown, const struct profile *profile,
		       const struct filter *whole, uint32_t marks)
{
	struct filter filter = *whole;
	AUTO(arena_fini) struct arena arena = { 0 };
	const bool *events = NULL;

	filter.on_leaf &= marks;
	filter.on_stack &= marks;
	filter.on_calls = 0;  // the profile is yet to be pruned
	filter.sites.hide_unresolved &= !!(marks & MARK_NAMED);
	filter.skip_inner = marks & MARK_NAMED ? filter.skip_inner : 0;
	// The query reports an event that is missing.
	error_free(selection_find_events(profile, filter.event, &arena, &events));
	selection_init(&shown->selection, profile,
		       &(struct selection_options){ &filter, events, true });
	shown->profile = *profile;
	shown->profile.entries.items = shown->selection.entries.items;
	shown->profile.entries.count = shown->selection.entries.count;
}

static void shown_fini(struct shown *shown)
{
	selection_fini(&shown->selection);
}

void shown_warnings_of_names(const struct replay *replay, const struct profile *profile,
			     const struct filter *filter, bool shows_lines)
{
	bool tests_names = (filter->on_leaf | filter->on_stack) & ~MARK(FILTER_DSO) ||
			   filter->sites.hide_unresolved || filter->skip_inner;
	AUTO(shown_fini) struct shown shown;

	// A test of names may have turned a sample away only because its name is missing.
	shown_init(&shown, profile, filter, MARK(FILTER_DSO));
	name_warnings_of_profile(replay, &shown.profile, shows_lines && !tests_names);
	if (!shows_lines || !tests_names)
		return;
	shown_fini(&shown);
	shown_init(&shown, profile, filter, UINT32_MAX);
	name_warnings_of_profile(replay, &shown.profile, true);
}

void shown_warnings_of_stacks(const struct replay *replay, const struct profile *profile,
			      const struct filter *filter, struct stack_ends *ends)
{
	// Whatever code is chosen, its Children may be what the partial stacks lack.
	if (ends->partial_samples && (filter->on_task || filter->event)) {
		AUTO(shown_fini) struct shown shown;

		shown_init(&shown, profile, filter, 0);
		ends->is_narrowed = shown.profile.entries.count < profile->entries.count;
		vector_each(entry, &shown.profile.entries) {
			ends->shown += entry->weight.samples;
			ends->shown_partial += entry->is_partial ? entry->weight.samples : 0;
		}
	}
	stack_ends_warn(ends, replay);
}

void shown_warnings_of_types(const struct replay *replay, const struct profile *profile,
			     const struct filter *filter)
{
	AUTO(shown_fini) struct shown shown;

	shown_init(&shown, profile, filter, UINT32_MAX);
	typing_warn(&shown.profile, replay->diagnostics);
}
