#include "util/annotate/hot_functions.h"

static int compare_heat(const void *left, const void *right, UNUSED void *context)
{
	const struct hot_function *a = left, *b = right;

	return COMPARE(b->heat, a->heat) ?: COMPARE(a->function, b->function);
}

void hot_functions_init(struct hot_functions *hot, const struct profile *profile,
			const struct selection *selection)
{
	AUTO_FREE uint32_t *columns = xcalloc(profile->events.count, sizeof(*columns));
	AUTO_FREE size_t *places = xcalloc(profile->functions.count, sizeof(*places));

	*hot = (struct hot_functions){ .profile = profile, .selection = selection };
	for (uint32_t event = 0; event < profile->events.count; event++) {
		columns[event] = hot->events.count;
		if (selection->shown.items[event].samples)
			vector_push(&hot->events, event);
	}
	vector_each(entry, &selection->entries) {
		const struct frame *frame = profile_frame(profile, entry->leaf);
		const struct function *function = frame_function(profile, frame);

		if (!function || !entry->weight.samples)
			continue;
		if (!places[frame->function.n]) {
			vector_push(&hot->all, (struct hot_function){ .function = function });
			places[frame->function.n] = hot->all.count;
		}

		struct hot_function *owner = &hot->all.items[places[frame->function.n] - 1];

		owner->heat += (double)entry->weight.period /
			       (double)(selection->totals.items[entry->event].period ?: 1);
		vector_push(&owner->hits,
			    (struct hit){ frame->offset, columns[entry->event], entry->weight });
	}
	vector_sort(&hot->all, compare_heat, NULL);
}

void hot_functions_fini(struct hot_functions *hot)
{
	vector_each(function, &hot->all)
		vector_fini(&function->hits);
	vector_fini(&hot->all);
	vector_fini(&hot->events);
}

static bool mark(const struct hot_functions *hot, const char *name, bool exactly, bool *marks)
{
	bool found = false;

	for (size_t i = 0; i < hot->all.count; i++) {
		const struct function *own = hot->all.items[i].function;

		if (exactly ? identity_has_name(identity_names(hot->profile, own), name)
			    : strstr(own->name, name) != NULL)
			found = marks[i] = true;
	}
	return found;
}

struct error *hot_functions_keep(struct hot_functions *hot, const struct string_vector *names)
{
	AUTO_FREE bool *marks = xcalloc(hot->all.count, sizeof(*marks));
	size_t kept = 0;

	vector_each(name, names)
		if (!mark(hot, *name, true, marks) && !mark(hot, *name, false, marks))
			return error_new("no function with samples of its own has '%s' in its name",
					 *name);
	for (size_t i = 0; i < hot->all.count; i++)
		if (marks[i])
			hot->all.items[kept++] = hot->all.items[i];
		else
			vector_fini(&hot->all.items[i].hits);
	hot->all.count = kept;
	return NULL;
}
