#include "util/pprof/pprof_events.h"

enum {
	MAX_SAMPLE_TYPES = 4 * MAX_EVENTS  // a count and a period for each, and for its branches
};

static const char *type_name(const struct pprof_file *file, size_t type)
{
	return file->strings.items[file->head->sample_types[type]->name];
}

static const char *type_unit(const struct pprof_file *file, size_t type)
{
	return file->strings.items[file->head->sample_types[type]->unit];
}

static bool is_count(const struct pprof_file *file, size_t type)
{
	return !strcmp(type_unit(file, type), "count");
}

/** As samples does with cpu, alloc_objects with alloc_space, and contentions with delay. */
static bool counts_the_next(const struct pprof_file *file, size_t type)
{
	const char *name = type_name(file, type);

	return type + 1 < file->head->n_sample_types && is_count(file, type) &&
	       (!is_count(file, type + 1) || starts_with(name, PPROF_COUNT_TYPE) ||
		ends_with(name, "_sample"));
}

static struct profile_event *add_event(struct pprof_file *file, ptrdiff_t count, size_t period)
{
	struct profile_event event = {
		.name = type_name(file, period),
		.unit = type_unit(file, period),
		.leader = file->events.count,
		.has_stacks = true,
	};

	vector_push(&file->events, (struct pprof_event){ event, count, period });
	return &vector_last(&file->events).event;
}

static void find_foreign_events(struct pprof_file *file)
{
	for (size_t type = 0; type < file->head->n_sample_types; type++) {
		ptrdiff_t count = is_count(file, type) ? (ptrdiff_t)type : -1;

		type += counts_the_next(file, type);
		add_event(file, count, type);
	}
}

/** What shows only one event takes the first. */
static void put_default_first(struct pprof_file *file)
{
	uint64_t name = file->head->default_sample_type;
	struct pprof_event *events = file->events.items;

	for (size_t i = 0; name && name < file->strings.count && i < file->events.count; i++) {
		struct pprof_event chosen = events[i];

		if (strcmp(chosen.event.name, file->strings.items[name]) != 0 &&
		    (chosen.count < 0 ||
		     strcmp(type_name(file, chosen.count), file->strings.items[name]) != 0))
			continue;
		memmove(events + 1, events, i * sizeof(*events));
		events[0] = chosen;
		break;
	}
	for (size_t i = 0; i < file->events.count; i++)
		events[i].event.leader = i;
}

static struct error *find_own_events(struct pprof_file *file, const Pprof__Details *details)
{
	if (2 * details->n_events != file->head->n_sample_types)
		return error_new("it has %zu sample types for %zu events",
				 file->head->n_sample_types, details->n_events);
	for (size_t i = 0; i < details->n_events; i++) {
		const Pprof__Event *stored = details->events[i];
		struct profile_event *event = add_event(file, (ptrdiff_t)(2 * i), 2 * i + 1);

		if (stored->leader > i)
			return error_new("event %zu comes before the leader of its group", i + 1);
		event->leader = stored->leader;
		event->group_name =
			stored->group_name ? file->strings.items[stored->group_name] : NULL;
		event->processor = file->strings.items[stored->processor];
		event->lost_samples = stored->lost_samples;
		event->has_stacks = stored->has_stacks;
		event->is_tracepoint = stored->is_tracepoint;
		event->counts_branches = stored->counts_branches;
		if (event->counts_branches && !starts_with(event->name, BRANCHES_MARK))
			return error_new("event %zu counts the branches of no other", i + 1);
	}
	return NULL;
}

struct error *pprof_events_find(struct pprof_file *file)
{
	if (file->head->n_sample_types > MAX_SAMPLE_TYPES)
		return error_new("it has more than %d sample types", MAX_SAMPLE_TYPES);
	if (file->head->details)
		return find_own_events(file, file->head->details);
	find_foreign_events(file);
	put_default_first(file);
	return file->events.count ? NULL : error_new("it has no sample types");
}

struct weight pprof_event_weight(const struct pprof_event *event, const uint64_t *values)
{
	uint64_t period = values[event->period];
	uint64_t samples = event->count < 0 ? 0 : values[event->count];

	return (struct weight){ samples ?: period != 0, period };
}
