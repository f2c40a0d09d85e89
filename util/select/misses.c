#include "util/select/misses.h"

#include <ctype.h>
#include <fnmatch.h>

#include "util/base/typo.h"

enum {
	MOST_OFFERED = 3,
	FEW_NAMES = 8,
	LEAST_PART = 3,
	// What a name costs for the way in which it is near. Its length is added.
	HOLDS_TYPED = 1 << 16,
	EACH_EDIT = 1 << 17,
};

#define FAR UINT64_MAX

static void see_name(struct misses *misses, enum filter_kind kind, const char *name)
{
	if (name && misses->filter->texts[kind] && !(misses->met & MARK(kind)))
		interner_add_string(&misses->names[kind], name);
}

void misses_see_task(struct misses *misses, const char *comm, int32_t pid, int32_t tid)
{
	AUTO_FREE char *process = xasprintf("%d", pid);
	AUTO_FREE char *thread = xasprintf("%d", tid);

	misses->met |= filter_task_marks(misses->filter, comm, pid, tid);
	see_name(misses, FILTER_COMM, comm);
	see_name(misses, FILTER_PID, pid < 0 ? NULL : process);
	see_name(misses, FILTER_TID, tid < 0 ? NULL : thread);
}

void misses_see_frame(struct misses *misses, struct frame_names names,
		      const struct source_line *lines, size_t line_count, bool is_leaf)
{
	const struct filter *filter = misses->filter;
	uint32_t tests = filter->on_leaf | filter->on_stack | filter->on_calls;

	// The real function comes first.
	for (size_t left = line_count ?: 1; left--; is_leaf = false) {
		uint32_t open = tests & ~(is_leaf ? misses->met_by_leaves : misses->met);

		names.file = line_count ? lines[left].file : NULL;
		if (left + 1 < line_count)
			names.symbol = source_line_names(&lines[left]);

		uint32_t marks = filter_marks(filter, open, names);

		misses->met |= marks;
		misses->met_by_leaves |= is_leaf ? marks : 0;
		for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++)
			if (open & MARK(kind))
				see_name(misses, kind,
					 kind == FILTER_DSO ? names.dso : names.symbol.bare);
		if (!filter->sites.inlines)
			break;
	}
}

void misses_see_profile(struct misses *misses, const struct profile *profile)
{
	AUTO_FREE bool *is_leaf = xcalloc(profile->frames.count, sizeof(*is_leaf));

	vector_each(entry, &profile->entries)
		is_leaf[entry->leaf.n] = true;
	for (frame_id id = { 1 }; id.n < profile->frames.count; id.n++) {
		const struct frame *frame = profile_frame(profile, id);

		misses_see_frame(misses,
				 filter_site_names(profile, (struct site){ id, WHOLE_FRAME }),
				 frame->line_count ? frame_line(profile, frame, 0) : NULL,
				 frame->line_count, is_leaf[id.n]);
	}

	ptrdiff_t comm = profile_find_label(profile, "comm");
	ptrdiff_t pid = profile_find_label(profile, "pid");
	ptrdiff_t tid = profile_find_label(profile, "tid");

	for (labels_id set = { 0 };
	     misses->filter->on_task && set.n < interner_count(&profile->label_sets); set.n++) {
		uint64_t name = profile_label(profile, set, comm);

		misses_see_task(misses,
				name == LABEL_ABSENT ? NULL : interner_get(&profile->strings, name),
				(int32_t)profile_label(profile, set, pid),
				(int32_t)profile_label(profile, set, tid));
	}
}

/** To the part of @name without its scopes, or without its endings such as .so.6. */
static uint64_t count_edits(const char *word, const char *name)
{
	AUTO_FREE char *lower = xstrdup(name);
	struct typo typo = { .typed = word };

	for (char *at = lower; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	typo_consider(&typo, lower);
	typo_consider(&typo, strrchr(lower, ':') ? strrchr(lower, ':') + 1 : "");
	lower[strcspn(lower, ".")] = '\0';
	typo_consider(&typo, lower);
	return typo.meant ? typo.edits + 1 : FAR;
}

/** @word is @typed without the marks of a glob or a regular expression around it. */
static uint64_t distance(const char *typed, const char *word, const char *name)
{
	size_t length = strlen(name);

	if (!fnmatch(typed, name, FNM_CASEFOLD))
		return length;
	// The kernel cuts the name of a thread short.
	if ((strlen(word) >= LEAST_PART && strcasestr(name, word)) ||
	    (length >= LEAST_PART && starts_with(word, name)))
		return HOLDS_TYPED + length;

	uint64_t edits = count_edits(word, name);

	return edits == FAR ? FAR : edits * EACH_EDIT + length;
}

struct offer {
	uint64_t distance;
	const char *name;
};

static int compare_offers(const void *left, const void *right, UNUSED void *context)
{
	const struct offer *a = left, *b = right;

	return COMPARE(a->distance, b->distance) ?: strcmp(a->name, b->name);
}

/** Adds the nearest of @names or, if none is near, all of them if they are few. */
static void add_offers(struct text *text, const char *list, const struct interner *names)
{
	AUTO_VECTOR VECTOR(struct offer) offers = { 0 };
	AUTO_FREE char *items = xstrdup(list);
	size_t near = 0;

	for (size_t i = 0; i < interner_count(names); i++)
		vector_push(&offers, (struct offer){ FAR, interner_get(names, i) });
	for (char *rest = items, *typed; (typed = strsep(&rest, ",|"));) {
		const char *start = base_name(typed) + strspn(base_name(typed), " ^.*");
		AUTO_FREE char *word = xstrndup(start, strcspn(start, "$*?[(\\"));

		vector_each(offer, &offers)
			offer->distance =
				min_u64(offer->distance, distance(typed, word, offer->name));
	}
	vector_sort(&offers, compare_offers, NULL);
	while (near < min_u64(offers.count, MOST_OFFERED) && offers.items[near].distance != FAR)
		near++;
	offers.count = near ?: offers.count <= FEW_NAMES ? offers.count : 0;
	vector_each(offer, &offers)
		text_printf(text, "%s'%s'",
			    offer != offers.items ? ", "
			    : near		  ? "nearest: "
						  : "there is only ",
			    offer->name);
}

bool misses_warn(const struct misses *misses, uint32_t tests, struct diagnostics *diagnostics)
{
	const struct filter *filter = misses->filter;
	uint32_t of_leaves = filter_names_callers(filter) ? 0 : filter->on_leaf;
	bool has_warned = false;

	for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++) {
		uint32_t met = of_leaves & MARK(kind) ? misses->met_by_leaves : misses->met;
		AUTO(text_fini) struct text cure = { 0 };

		if (!(tests & ~met & MARK(kind)))
			continue;
		if (misses->met & MARK(kind))
			text_add(&cure, "it is only a caller, or inlined, which --focus selects");
		else
			add_offers(&cure, filter->texts[kind], &misses->names[kind]);
		WARN(diagnostics,
		     MARKS_THAT_PRUNE & MARK(kind) ? "unmatched-value/pattern"
						   : "nothing-selected/name",
		     1, .subjects = { filter_option(kind), filter->texts[kind] },
		     .cure = cure.count ? text_string(&cure) : NULL);
		has_warned = true;
	}
	return has_warned;
}

void misses_fini(struct misses *misses)
{
	for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++)
		interner_fini(&misses->names[kind]);
}
