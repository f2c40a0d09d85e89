#include "util/analysis/call_sources.h"

#include "util/analysis/syscall_names.h"

static uint32_t add_callee(struct call_sources *sources, const char *identity, const char *name,
			   bool is_syscall)
{
	struct pairing *pairing = sources->pairing;
	uint32_t callee = interner_add_string(&sources->identities, identity);

	if (callee == pairing->callees.count)
		vector_push(&pairing->callees,
			    (struct callee){ .name = arena_strdup(&pairing->arena, name),
					     .is_syscall = is_syscall });
	return callee;
}

uint32_t call_sources_syscall(struct call_sources *sources, const char *name)
{
	return add_callee(sources, name, name, true);
}

uint32_t call_sources_numbered(struct call_sources *sources, int32_t number, bool is_32_bit_task)
{
	uint64_t *known = u64_map_at(&sources->callee_of_number,
				     (uint64_t)is_32_bit_task << 32 | (uint32_t)number);

	if (!*known)
		*known = 1 + call_sources_syscall(sources,
						  syscall_name(sources->arch, is_32_bit_task,
							       number, &sources->pairing->arena));
	return (uint32_t)(*known - 1);
}

static const char *without_system(const char *name)
{
	const char *colon = strchr(name, ':');

	return colon ? colon + 1 : name;
}

static const struct trace_field *field_of(const struct call_source *source, const char *name)
{
	return source->format ? trace_format_find(source->format, name) : NULL;
}

/** An event that is only read with its group's leader has no samples of its own. */
static bool is_read_with_leader(const struct recording *recording, size_t event)
{
	uint32_t leader = recording->events.items[event].leader;

	return leader != event &&
	       recording->events.items[leader].attr.sample_type & PERF_SAMPLE_READ;
}

/** An event that was recorded twice, or that cannot mark a moment, is left without a name. */
static void describe_events(struct call_sources *sources, const struct recording *recording)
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
static void find_partners(struct call_sources *sources)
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

static struct call_source *raw_syscall_event(struct call_sources *sources, const char *name)
{
	vector_each(source, &sources->events) {
		const struct trace_field *id = field_of(source, "id");

		if (!strcmp(source->name, name) && id && id->kind == TRACE_INTEGER)
			return source;
	}
	return NULL;
}

static void find_named_syscalls(struct call_sources *sources)
{
	static const char *const prefixes[] = {
		[CALL_ENTRY] = "syscalls:sys_enter_", [CALL_EXIT] = "syscalls:sys_exit_"
	};

	vector_each(source, &sources->events)
		for (enum call_role role = CALL_ENTRY; role <= CALL_EXIT; role++)
			if (starts_with(source->name, prefixes[role])) {
				source->role = role;
				source->callee = call_sources_syscall(
					sources, source->name + strlen(prefixes[role]));
			}
}

/** Both families of events see the same calls, so only one is used. Returns whether either is. */
static bool find_syscalls(struct call_sources *sources)
{
	struct call_source *raw[] = {
		[CALL_ENTRY] = raw_syscall_event(sources, "raw_syscalls:sys_enter"),
		[CALL_EXIT] = raw_syscall_event(sources, "raw_syscalls:sys_exit"),
	};
	bool has_both = raw[CALL_ENTRY] && raw[CALL_EXIT];

	if (!has_both)
		find_named_syscalls(sources);
	if (sources->pairing->callees.count)
		return true;
	for (enum call_role role = CALL_ENTRY; role <= CALL_EXIT; role++)
		if (raw[role]) {
			raw[role]->role = role;
			raw[role]->number = field_of(raw[role], "id");
			raw[role]->has_partner = has_both;
		}
	return raw[CALL_ENTRY] || raw[CALL_EXIT];
}

static bool cut_suffix(char *name, const char *suffix)
{
	if (!ends_with(name, suffix))
		return false;
	name[strlen(name) - strlen(suffix)] = '\0';
	return true;
}

/** Cuts the _1 by which perf tells apart the probes that it would give one name. */
static bool cut_serial(char *name)
{
	char *last = strrchr(name, '_');

	if (!last || !last[1] || last[1 + strspn(last + 1, "0123456789")])
		return false;
	*last = '\0';
	return true;
}

/** The function of a return probe, with its system; or NULL for any other event. */
static char *returning_function(const struct call_source *source)
{
	char *name = xstrdup(source->name);

	if (cut_suffix(name, "__return") || (cut_serial(name) && cut_suffix(name, "__return")))
		return name;
	free(name);
	// A function may itself be called f_ret, so other spellings need the format's word for it.
	if (!field_of(source, "__probe_func"))
		return NULL;
	name = xstrdup(source->name);
	if (!cut_suffix(name, "_return") && !cut_suffix(name, "_ret"))
		cut_serial(name);
	return name;
}

static bool is_probe(const struct call_source *source)
{
	return field_of(source, "__probe_ip") || starts_with(source->name, "probe:") ||
	       starts_with(source->name, "probe_");
}

/** A probe goes by its function alone, unless another callee could have that name. */
static void shorten_probe_names(struct pairing *pairing, bool has_syscalls)
{
	AUTO(u64_map_fini) struct u64_map uses = { 0 };

	vector_each(callee, &pairing->callees)
		++*u64_map_at(&uses, hash_string(without_system(callee->name)));
	vector_each(callee, &pairing->callees) {
		const char *name = without_system(callee->name);

		if (*u64_map_at(&uses, hash_string(name)) == 1 &&
		    !(has_syscalls && syscall_name_exists(name)))
			callee->name = name;
	}
}

static void find_probes(struct call_sources *sources)
{
	AUTO(interner_fini) struct interner returning = { 0 }, returning_twice = { 0 };

	vector_each(source, &sources->events) {
		AUTO_FREE char *function = source->role ? NULL : returning_function(source);

		if (!function)
			continue;
		interner_add_string(interner_has_string(&returning, function) ? &returning_twice
									      : &returning,
				    function);
		source->role = CALL_EXIT;
		source->callee = add_callee(sources, function, function, false);
	}
	vector_each(source, &sources->events) {
		bool returns = interner_has_string(&returning, source->name);

		if (source->role || !(returns || is_probe(source)))
			continue;

		// Without a second return probe, f_1 is an inlined copy, whose end nothing marks.
		AUTO_FREE char *stem = xstrdup(source->name);
		bool is_copy =
			!returns && cut_serial(stem) && interner_has_string(&returning_twice, stem);
		const char *function = is_copy ? stem : source->name;

		source->role = CALL_ENTRY;
		source->callee = add_callee(sources, function, function, false);
	}
}

static struct error *find_by_itself(struct call_sources *sources, const char *path)
{
	bool has_syscalls = find_syscalls(sources);

	find_probes(sources);
	shorten_probe_names(sources->pairing, has_syscalls);
	if (has_syscalls || sources->pairing->callees.count)
		return NULL;
	return error_new(
		"%s has no system calls or probes to pair; record with 'perf record -e raw_syscalls:sys_enter,raw_syscalls:sys_exit', or name two events with --start and --end",
		path);
}

static void add_to_list(struct text *list, const char *name)
{
	text_add(list, list->count ? ", " : "");
	text_add(list, name);
}

static struct error *find_key(struct call_source *source, const char *key)
{
	AUTO_FREE char *copy = xstrdup(key);
	AUTO(text_fini) struct text known = { 0 };

	if (!source->format)
		return error_new("--key: the samples of %s have no fields", source->name);
	vector_each(field, &source->format->fields)
		add_to_list(&known, field->name);
	for (char *rest = copy, *name; (name = strsep(&rest, ","));) {
		const struct trace_field *field = field_of(source, name);

		if (!field)
			return error_new("--key: %s has no field '%s'; it has %s", source->name,
					 name, text_string(&known));
		vector_push(&source->key, field);
	}
	return NULL;
}

/** The system may be left out of @name, if only one has such an event. */
static struct error *find_requested(struct call_sources *sources, enum call_role role,
				    const char *name, const char *key)
{
	const char *option = role == CALL_ENTRY ? "--start" : "--end";
	AUTO(text_fini) struct text known = { 0 };
	struct call_source *found = NULL;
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
		add_callee(sources, found->name, found->name, false);
	return key ? find_key(found, key) : NULL;
}

/** Each group has a counter of its own. Only what every group reads can be compared. */
static void find_counters(struct call_sources *sources, const struct recording *recording)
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
		struct call_source *source = &sources->events.items[i];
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

static struct error *check_fields(const struct call_sources *sources,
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

struct error *call_sources_find(struct call_sources *sources, struct pairing *pairing,
				const struct recording *recording,
				const struct pairing_options *options)
{
	*sources = (struct call_sources){ .tracepoints = tracepoints_new(recording, NULL, NULL),
					  .pairing = pairing,
					  .arch = recording->features.arch };
	describe_events(sources, recording);

	struct error *error =
		options->start
			? find_requested(sources, CALL_ENTRY, options->start, options->key)
				  ?: find_requested(sources, CALL_EXIT, options->end, options->key)
			: find_by_itself(sources, recording->path);

	error = error ?: check_fields(sources, recording);
	if (error)
		return error;
	find_partners(sources);
	// A counter follows a thread, which a call that is paired by a key does not.
	if (!options->key)
		find_counters(sources, recording);
	return NULL;
}

void call_sources_fini(struct call_sources *sources)
{
	vector_each(source, &sources->events)
		vector_fini(&source->key);
	vector_fini(&sources->events);
	tracepoints_free(sources->tracepoints);
	interner_fini(&sources->identities);
	u64_map_fini(&sources->callee_of_number);
}
