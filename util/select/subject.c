#include "util/select/subject.h"

bool subject_shows_event(const struct subject *subject, uint32_t event)
{
	return event < subject->selection.shown.count &&
	       subject->selection.shown.items[event].samples;
}

uint32_t subject_only_event(const struct subject *subject)
{
	const struct profile *profile = &subject->profile;
	uint32_t first = subject->base_title ? 1 : 0, shown = 0;

	for (uint32_t event = profile->events.count; event--;) {
		if (subject_is_baseline(subject, event))
			continue;
		if (subject_shows_event(subject, event) ||
		    (subject->base_title &&
		     subject_shows_event(subject, subject_base_event(event)))) {
			first = event;
			shown++;
		}
	}
	if (shown > 1)
		WARN(subject->diagnostics, "events-left-out", 1,
		     .subjects = { profile->events.items[first].name }, .count = shown);
	return first;
}

void subject_fini(struct subject *subject)
{
	timeline_fini(&subject->timeline);
	routines_fini(&subject->routines);
	selection_fini(&subject->selection);
	profile_fini(&subject->profile);
}
