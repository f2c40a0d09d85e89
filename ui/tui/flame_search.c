#include "ui/tui/flame_tree.h"

#include "ui/screen/search.h"

static bool matches(const char *name, const char *pattern, const regex_t *regex)
{
	return search_matches(name, pattern) || (regex && !regexec(regex, name, 0, NULL, 0));
}

/** Goes by the samples and not by the boxes, so that frames too thin to draw count too. */
static uint64_t matched_period(const struct flame_layout *layout, const bool *is_match)
{
	const struct subject *subject = layout->subject;
	const struct profile *profile = &subject->profile;
	ptrdiff_t comm_label = profile_find_label(profile, "comm");
	AUTO(interner_fini) struct interner commands = { 0 };
	AUTO_VECTOR struct u32_vector chain = { 0 };
	uint64_t period = 0;

	for (size_t i = 0; i < layout->names.count; i++)
		if (is_match[i] && layout->names.items[i].kind == FLAME_THREAD)
			interner_add_string(&commands, layout->names.items[i].text);
	vector_each(entry, &subject->selection.entries) {
		if (entry->event != layout->event)
			continue;

		uint64_t comm = profile_label(profile, entry->labels, comm_label);
		bool is_found =
			comm != LABEL_ABSENT &&
			interner_has_string(&commands, interner_get(&profile->strings, comm));

		chain.count = 0;
		routines_of_entry(&subject->routines, entry, ORDER_CALLEE, &chain);
		vector_each(routine, &chain)
			is_found |= is_match[*routine];
		period += is_found ? entry->weight.period : 0;
	}
	return period;
}

struct flame_search flame_search_for(const struct flame_layout *layout, const char *pattern)
{
	bool *is_match = xcalloc(layout->names.count, sizeof(*is_match));
	regex_t regex;
	bool is_regex =
		!regcomp(&regex, pattern,
			 REG_EXTENDED | REG_NOSUB | (search_heeds_case(pattern) ? 0 : REG_ICASE));

	for (size_t i = 0; i < layout->names.count; i++) {
		const struct flame_name *name = &layout->names.items[i];

		is_match[i] = name->kind != FLAME_THIN && name->kind != FLAME_ROOT &&
			      matches(name->text, pattern, is_regex ? &regex : NULL);
	}
	if (is_regex)
		regfree(&regex);
	return (struct flame_search){ is_match, flame_percent(matched_period(layout, is_match),
							      layout->whole) };
}
