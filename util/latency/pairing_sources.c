#include "util/latency/pairing_sources.h"

#include "util/latency/syscall_names.h"

uint32_t pairing_sources_callee(struct pairing_sources *sources, const char *name, bool is_syscall)
{
	struct pairing *pairing = sources->pairing;
	uint32_t callee = interner_add_string(&sources->names, name);

	if (callee == pairing->callees.count)
		vector_push(&pairing->callees,
			    (struct callee){ .name = arena_strdup(&pairing->arena, name),
					     .is_syscall = is_syscall });
	return callee;
}

uint32_t pairing_sources_syscall(struct pairing_sources *sources, const char *name)
{
	return pairing_sources_callee(sources, name, true);
}

uint32_t pairing_sources_numbered(struct pairing_sources *sources, int32_t number,
				  bool is_32_bit_task)
{
	uint64_t *known = u64_map_at(&sources->callee_of_number,
				     (uint64_t)is_32_bit_task << 32 | (uint32_t)number);

	if (!*known)
		*known = 1 + pairing_sources_syscall(
				     sources, syscall_name(sources->arch, is_32_bit_task, number,
							   &sources->pairing->arena));
	return (uint32_t)(*known - 1);
}

/** An event that is only read with its group's leader has no samples of its own. */
static bool is_read_with_leader(const struct recording *recording, size_t event)
{
	uint32_t leader = recording->events.items[event].leader;

	return leader != event &&
	       recording->events.items[leader].attr.sample_type & PERF_SAMPLE_READ;
}

/** An event that was recorded twice, or that cannot mark a moment, is left without a name. */
static void describe_events(struct pairing_sources *sources, const struct recording *recording)
{
	AUTO(interner_fini) struct interner seen = { 0 };

	vector_resize(&sources->events, recording->events.count);
	for (uint32_t i = 0; i < recording->events.count; i++) {
		const struct event *event = &recording->events.items[i];
		const char *rest = without_system(event->name);
		size_t length = event->attr.type == PERF_TYPE_TRACEPOINT
					? (size_t)(rest - event->name) + strcspn(rest, ":/")
					: strlen(event->name);
		const char *name = arena_string(&sources->pairing->arena, event->name, length);

		sources->events.items[i].name = "";
		if (is_read_with_leader(recording, i) || interner_has_string(&seen, name))
			continue;
		interner_add_string(&seen, name);
		sources->events.items[i].name = name;
		if (event->attr.sample_type & PERF_SAMPLE_RAW)
			sources->events.items[i].format =
				tracepoints_format(sources->tracepoints, i);
	}
}

/** Notes which entries and exits of fixed callees have a partner. */
static void find_partners(struct pairing_sources *sources)
{
	AUTO(u64_map_fini) struct u64_map roles = { 0 };

	vector_each(source, &sources->events)
		if (source->role && !source->number)
			*u64_map_at(&roles, source->callee) |= source->role;
	vector_each(source, &sources->events)
		if (source->role && !source->number)
			source->has_partner =
				*u64_map_at(&roles, source->callee) == (CALL_ENTRY | CALL_EXIT);
}

static void add_to_list(struct text *list, const char *name)
{
	text_add(list, list->count ? ", " : "");
	text_add(list, name);
}

static struct error *find_key(struct pairing_source *source, const char *key)
{
	AUTO_FREE char *copy = xstrdup(key);
	AUTO(text_fini) struct text known = { 0 };

	if (!source->format)
		return error_new("--key: the samples of %s have no fields", source->name);
	vector_each(field, &source->format->fields)
		add_to_list(&known, field->name);
	for (char *rest = copy, *name; (name = strsep(&rest, ","));) {
		const struct trace_field *field = pairing_source_field(source, name);

		if (!field)
			return error_new("--key: %s has no field '%s'; it has %s", source->name,
					 name, text_string(&known));
		vector_push(&source->key, field);
	}
	return NULL;
}

/** The system may be left out of @name, if only one has such an event. */
static struct error *find_requested(struct pairing_sources *sources, enum pairing_role role,
				    const char *name, const char *key)
{
	const char *option = role == CALL_ENTRY ? "--start" : "--end";
	AUTO(text_fini) struct text known = { 0 };
	struct pairing_source *found = NULL;
	size_t matches = 0;

	vector_each(source, &sources->events) {
		if (!*source->name)
			continue;
		add_to_list(&known, source->name);
		if (!strcmp(source->name, name) || !strcmp(without_system(source->name), name)) {
			found = source;
			matches++;
		}
	}
	if (matches != 1)
		return error_new("%s: %s event is called '%s'; the recording has %s", option,
				 matches ? "more than one" : "no", name, text_string(&known));
	if (found->role)
		return error_new("--start and --end both name %s", found->name);
	found->role = role;
	if (role == CALL_ENTRY)
		pairing_sources_callee(sources, found->name, false);
	return key ? find_key(found, key) : NULL;
}

/** Each group has a counter of its own. Only what every group reads can be compared. */
static void find_counters(struct pairing_sources *sources, const struct recording *recording)
{
	AUTO(interner_fini) struct interner names = { 0 };
	AUTO(u64_map_fini) struct u64_map readers = { 0 }, counters = { 0 };
	size_t groups = 0;

	for (size_t i = 0; i < recording->events.count; i++) {
		const struct event *event = &recording->events.items[i];

		groups += sources->events.items[i].has_partner;
		if (is_read_with_leader(recording, i) &&
		    sources->events.items[event->leader].has_partner)
			++*u64_map_at(&readers, interner_add_string(&names, event->name));
	}
	for (size_t i = 0; i < recording->events.count; i++) {
		const struct event *event = &recording->events.items[i];
		struct pairing_source *source = &sources->events.items[i];
		uint32_t name = interner_add_string(&names, event->name);

		if (!is_read_with_leader(recording, i) ||
		    !sources->events.items[event->leader].has_partner ||
		    u64_map_get(&readers, name, 0) < groups)
			continue;
		source->role = CALL_COUNTER;
		source->counter = u64_map_intern(&counters, &(struct u64_pair){ .key = name });
		if (source->counter == sources->pairing->counters.count)
			vector_push(&sources->pairing->counters,
				    arena_strdup(&sources->pairing->arena, event->name));
	}
}

static struct error *check_fields(const struct pairing_sources *sources,
				  const struct recording *recording)
{
	for (size_t i = 0; i < recording->events.count; i++) {
		const struct event *event = &recording->events.items[i];

		if (sources->events.items[i].role && !(event->attr.sample_type & PERF_SAMPLE_TIME))
			return error_new(
				"the samples of %s have no time; record with 'perf record --timestamp'",
				event->name);
	}
	return NULL;
}

struct error *pairing_sources_find(struct pairing_sources *sources, struct pairing *pairing,
				   const struct recording *recording,
				   const struct pairing_options *options)
{
	*sources = (struct pairing_sources){ .tracepoints = tracepoints_new(recording, NULL, NULL),
					     .pairing = pairing,
					     .arch = recording->features.arch };
	describe_events(sources, recording);

	struct error *error =
		options->start
			? find_requested(sources, CALL_ENTRY, options->start, options->key)
				  ?: find_requested(sources, CALL_EXIT, options->end, options->key)
			: pairing_sources_discover(sources, recording->path);

	error = error ?: check_fields(sources, recording);
	if (error)
		return error;
	find_partners(sources);
	// A counter follows a thread, which a call that is paired by a key does not.
	if (!options->key)
		find_counters(sources, recording);
	return NULL;
}

void pairing_sources_fini(struct pairing_sources *sources)
{
	vector_each(source, &sources->events)
		vector_fini(&source->key);
	vector_fini(&sources->events);
	tracepoints_free(sources->tracepoints);
	interner_fini(&sources->names);
	u64_map_fini(&sources->callee_of_number);
}
